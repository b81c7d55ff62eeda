import cv2
import numpy as np
import pytest

from coseg.core.grids import resize_mask
from coseg.core.prediction import soft_logits
from coseg.refine.outline import full_size_mask
from coseg.vision.scores import boundary_f


def star(height, width):
    y, x = np.mgrid[:height, :width] - np.array([height / 2, width / 2])[:, None, None]
    return np.hypot(y, x) < height * (0.33 + 0.08 * np.sin(7 * np.arctan2(y, x)))


@pytest.mark.parametrize("reduction", [3, 8, 16])
def test_the_outline_follows_the_photo_across_tiles(reduction):
    truth = star(960, 1280)
    noise = np.random.default_rng(0).normal(0, 6, (*truth.shape, 3))
    picture = (np.where(truth[..., None], (170, 90, 60), (90, 110, 120)) + noise).astype(np.uint8)
    # A method's outline is typically off by a good part of its own pixel.
    shifted = np.roll(truth, reduction // 2, axis=1)
    small = resize_mask(shifted, (960 // reduction, 1280 // reduction))

    mask = full_size_mask(soft_logits(small), picture)

    assert boundary_f(mask, truth, tolerance=0.0005) > 0.98
    assert np.sum(mask != truth) < np.sum(resize_mask(small, truth.shape) != truth) / 10


def test_without_an_edge_the_outline_is_smooth_and_stays():
    truth = star(600, 800)
    mask = full_size_mask(
        soft_logits(resize_mask(truth, (75, 100))), np.full((600, 800, 3), 99, np.uint8)
    )
    assert boundary_f(mask, truth, tolerance=0.005) > 0.98
    assert cv2.connectedComponents(mask.view(np.uint8))[0] == 2


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 2), (40, 40), (257, 513)])
@pytest.mark.parametrize("value", [False, True])
def test_a_plain_mask_stays_plain_at_any_size(size, value):
    mask = full_size_mask(soft_logits(np.full((5, 7), value)), np.zeros((*size, 3), np.uint8))
    np.testing.assert_array_equal(mask, np.full(size, value))
