import numpy as np

from coseg.methods.adaptive.saliency_cut import major_parts, saliency_cut
from coseg.vision.scores import jaccard

RADIUS = np.hypot(*(np.indices((80, 80)) - 40))
NOISE = np.random.default_rng(0).integers(0, 20, (80, 80, 3))
PICTURE = (np.where(RADIUS[..., None] < 22, (200, 60, 40), (60, 110, 160)) + NOISE).astype(np.uint8)


def test_a_vague_map_gives_a_sharp_mask():
    assert jaccard(saliency_cut(PICTURE, np.exp(-((RADIUS / 24) ** 2))), RADIUS < 22) > 0.99


def test_the_mask_grows_beyond_what_is_salient():
    saliency = np.exp(-((RADIUS / 24) ** 4))
    saliency[:, 56:] = 0
    assert jaccard(saliency_cut(PICTURE, saliency), RADIUS < 22) > 0.99


def test_no_saliency_gives_an_empty_mask():
    assert not saliency_cut(PICTURE, np.zeros(RADIUS.shape)).any()


def test_only_much_smaller_parts_are_dropped():
    mask = np.zeros((20, 40), bool)
    mask[:10, :10] = mask[:5, 20:25] = True
    specked = mask.copy()
    specked[15:17, 30:32] = True
    np.testing.assert_array_equal(major_parts(specked), mask)
