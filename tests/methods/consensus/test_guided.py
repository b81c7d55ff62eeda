import cv2
import numpy as np
import pytest

from coseg.core.grids import coverage
from coseg.methods.consensus.guided import guided_detail


@pytest.mark.parametrize("seed", range(3))
def test_shares_of_cells_become_the_mask_that_the_colours_show(seed):
    rng = np.random.default_rng(seed)
    mask = np.zeros((80, 100), np.uint8)
    cv2.line(mask, (5, int(rng.integers(80))), (95, int(rng.integers(80))), 1, 5)
    mask = mask.view(bool)
    image = np.where(mask[..., None], rng.integers(160, 256, 3), rng.integers(0, 60, 3))
    shares = coverage(mask, (8, 10))

    blurred = cv2.resize(shares, (100, 80), interpolation=cv2.INTER_CUBIC)
    sharp = blurred + guided_detail(shares, image.astype(np.uint8), 1.0, 1.0)

    assert blurred[mask].mean() < 0.6
    assert np.array_equal(sharp > 0.5, mask)


def test_a_flat_picture_adds_nothing():
    values = np.random.default_rng(0).random((4, 5), np.float32)
    detail = guided_detail(values, np.full((40, 50, 3), 77, np.uint8), 1.0, 10.0)
    np.testing.assert_allclose(detail, 0, atol=1e-4)
