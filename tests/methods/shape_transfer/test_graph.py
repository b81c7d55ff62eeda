import numpy as np

from coseg.methods.shape_transfer.embedding import convex_weights
from coseg.methods.shape_transfer.graph import link


def test_a_patch_leans_on_its_twin_in_another_photo_and_never_on_its_own():
    rng = np.random.default_rng(0)
    source, other = (rng.integers(0, 256, (*size, 128), np.uint8) for size in [(8, 9), (5, 6)])
    rows = link(source, [other, source, source.copy()], 1, stride=5, weigh=convex_weights).toarray()
    assert rows.shape == (72, 30 + 72 + 72)
    assert not rows[:, 30:102].any()
    np.testing.assert_allclose(rows[:, 102:], np.eye(72), atol=0.002)
    np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1e-6)
