import numpy as np
import pytest

from coseg.methods.adaptive.phog import LENGTH, ORIENTATIONS, phog


def described(*boxes):
    masks = np.zeros((len(boxes), 120, 120), bool)
    for mask, (top, left, bottom, right) in zip(masks, boxes, strict=True):
        mask[top:bottom, left:right] = True
    return phog(np.repeat(masks.any(axis=0)[..., None], 3, axis=2) * np.uint8(200), masks)


def test_each_region_has_the_directions_of_its_own_edges():
    wide, tall = described((10, 10, 20, 110), (40, 50, 110, 60))
    assert tall[:ORIENTATIONS].argmax() == 0
    assert wide[:ORIENTATIONS].argmax() == ORIENTATIONS // 2


def test_each_level_splits_the_one_above():
    [histogram] = described((20, 30, 70, 100))
    whole, quarters, sixteenths = np.split(histogram.reshape(-1, ORIENTATIONS), [1, 5])
    assert histogram.sum() == pytest.approx(1)
    np.testing.assert_allclose(quarters.sum(axis=0), whole[0], atol=1e-6)
    np.testing.assert_allclose(sixteenths[[2, 3, 6, 7]].sum(axis=0), quarters[1], atol=1e-6)


def test_the_grid_follows_the_box():
    small, large = described((5, 5, 35, 35), (50, 50, 110, 110))
    assert np.abs(small - large).sum() < 0.25


def test_an_empty_region_has_an_empty_histogram():
    np.testing.assert_array_equal(described((0, 0, 0, 0), (9, 9, 50, 50))[0], np.zeros(LENGTH))
