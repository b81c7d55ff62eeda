import numpy as np
import pytest

from coseg.methods.shape_transfer.patches import Patches


def test_patches_are_centred_on_the_grid():
    mask = np.random.default_rng(0).random((42, 31)) < 0.5
    labels = Patches(17, 5).of(mask).reshape(9, 7, 17, 17)
    np.testing.assert_array_equal(labels[..., 8, 8], mask[::5, ::5])
    np.testing.assert_array_equal(labels[4, 3], mask[12:29, 7:24])


@pytest.mark.parametrize(("side", "stride"), [(17, 5), (3, 2), (5, 5)])
def test_votes_are_the_change_in_the_coupling_term_when_a_pixel_turns_on(side, stride):
    patches, off = Patches(side, stride), np.zeros((14, 23), bool)
    soft = np.random.default_rng(0).random(patches.of(off).shape, np.float32)
    votes = patches.votes(soft, off.shape)
    for pixel in np.ndindex(12, 21):
        on = off.copy()
        on[1:, 1:][pixel] = True
        before, after = (np.sum((soft - patches.of(m)) ** 2, dtype=float) for m in (off, on))
        assert votes[1:, 1:][pixel] == pytest.approx(before - after, abs=1e-4)
