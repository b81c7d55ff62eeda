from dataclasses import dataclass, field

import numpy as np
import pytest

from coseg.core.grids import resize_mask
from coseg.core.photo import Photo
from coseg.core.prediction import Prediction
from coseg.methods.consensus.closer_look import CloserLook
from coseg.refine.scene import Scene
from coseg.vision.scores import jaccard

SCORES = np.zeros((10, 20), np.float32)


def rectangle(top, left, bottom, right, scale=1):
    mask = np.zeros((100 * scale, 200 * scale), bool)
    mask[top * scale : bottom * scale, left * scale : right * scale] = True
    return mask


def picture_of(mask):
    return np.dstack([mask * np.uint8(255)] * 3)


@dataclass
class Bright:
    pixels: int = 100_000
    seen: dict = field(default_factory=dict)

    def redraw(self, model, crop, earlier):
        self.seen.update(crop=crop, earlier=earlier)
        return crop[..., 0] > 127


def closer(mask, picture, method=None, scores=SCORES):
    scene = Scene(Photo("", "", picture, size=picture.shape[:2]))
    prediction = Prediction((0, 0), (), 1, {}, scores).redrawn(mask)
    return CloserLook(method or Bright(), 1)(prediction, scene).mask


def test_the_photo_is_decoded_at_the_size_that_fills_the_crop():
    mask, method = rectangle(40, 40, 70, 60), Bright(500)
    closer(mask, picture_of(mask), method)
    assert method.seen["crop"].shape == (25, 20, 3)


@pytest.mark.parametrize("corner", [(0, 0), (37, 81), (70, 170)])
def test_the_new_mask_lands_on_the_object(corner):
    top, left = corner
    truth = rectangle(top + 2, left + 3, top + 28, left + 29, scale=3)
    assert np.array_equal(
        closer(rectangle(top, left, top + 30, left + 30), picture_of(truth)), truth
    )


def test_what_the_earlier_mask_left_out_stays_out():
    mask = rectangle(40, 40, 70, 70)
    assert np.array_equal(closer(mask, picture_of(mask | rectangle(32, 32, 38, 78))), mask)


def test_a_line_that_the_crop_misses_is_kept_and_a_stub_is_not():
    body, aerial = rectangle(40, 40, 70, 70), rectangle(20, 50, 40, 52)
    assert np.array_equal(
        closer(body | aerial | rectangle(70, 50, 78, 54), picture_of(body)), body | aerial
    )


def test_the_earlier_mask_stands_if_the_object_is_lost():
    mask = rectangle(40, 40, 70, 70)
    assert np.array_equal(closer(mask, picture_of(rectangle(40, 40, 45, 45))), mask)


def test_scores_are_given_as_the_crop_sees_them():
    mask, method, scores = rectangle(40, 40, 60, 60), Bright(), SCORES.copy()
    scores[4:6, 4:6] = 1
    closer(mask, picture_of(mask), method, scores)
    assert jaccard(method.seen["earlier"] > 0.5, mask[30:70, 30:70]) > 0.8


@pytest.mark.parametrize("size", [(1, 1), (1, 50), (7, 2)])
def test_a_photo_may_be_smaller_than_its_mask(size):
    mask = rectangle(90, 190, 100, 200)
    redrawn = closer(mask, np.zeros((*size, 3), np.uint8))
    assert np.array_equal(resize_mask(redrawn, mask.shape), mask)
