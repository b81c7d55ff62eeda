import numpy as np
import pytest

from coseg.methods.base import Hint
from coseg.methods.consensus.closer_look import CloserLook
from coseg.vision.resize import resize_mask
from coseg.vision.scores import jaccard

SCORES = np.zeros((10, 20), np.float32)


def rectangle(top, left, bottom, right, scale=1):
    mask = np.zeros((100 * scale, 200 * scale), bool)
    mask[top * scale : bottom * scale, left * scale : right * scale] = True
    return mask


def picture_of(mask):
    return np.dstack([mask * np.uint8(255)] * 3)


def bright(crop, hint, scores):
    return crop[..., 0] > 127


def test_the_photo_is_asked_for_at_the_size_that_fills_the_crop():
    look = CloserLook(rectangle(40, 40, 70, 60), SCORES, Hint(), bright, 1000)
    assert (look.share, look.pixels) == (0.1, 10_000)


@pytest.mark.parametrize("corner", [(0, 0), (37, 81), (70, 170)])
def test_the_new_mask_lands_on_the_object(corner):
    top, left = corner
    truth = rectangle(top + 2, left + 3, top + 28, left + 29, scale=3)
    look = CloserLook(rectangle(top, left, top + 30, left + 30), SCORES, Hint(), bright, 1000)
    assert np.array_equal(look(picture_of(truth)), truth)


def test_what_the_earlier_mask_left_out_stays_out():
    mask = rectangle(40, 40, 70, 70)
    look = CloserLook(mask, SCORES, Hint(), bright, 1000)
    assert np.array_equal(look(picture_of(mask | rectangle(32, 32, 38, 78))), mask)


def test_a_line_that_the_crop_misses_is_kept_and_a_stub_is_not():
    body, aerial = rectangle(40, 40, 70, 70), rectangle(20, 50, 40, 52)
    look = CloserLook(body | aerial | rectangle(70, 50, 78, 54), SCORES, Hint(), bright, 1000)
    assert np.array_equal(look(picture_of(body)), body | aerial)


def test_the_earlier_mask_stands_if_the_object_is_lost():
    mask = rectangle(40, 40, 70, 70)
    look = CloserLook(mask, SCORES, Hint(), bright, 1000)
    assert np.array_equal(look(picture_of(rectangle(40, 40, 45, 45))), mask)


def test_points_and_scores_are_given_as_the_crop_sees_them():
    seen, scores = {}, SCORES.copy()
    scores[4:6, 4:6] = 1

    def noting(crop, hint, earlier):
        seen.update(hint=hint, earlier=earlier)
        return bright(crop, hint, earlier)

    mask, hint = rectangle(40, 40, 60, 60), Hint(include=((0.25, 0.4),), exclude=((0.9, 0.5),))
    CloserLook(mask, scores, hint, noting, 1000)(picture_of(mask))
    assert seen["hint"] == Hint(include=((0.5, 0.25),))
    assert jaccard(seen["earlier"] > 0.5, mask[30:70, 30:70]) > 0.8


@pytest.mark.parametrize("size", [(1, 1), (1, 50), (7, 2)])
def test_a_photo_may_be_smaller_than_its_mask(size):
    mask = rectangle(90, 190, 100, 200)
    redrawn = CloserLook(mask, SCORES, Hint(), bright, 1000)(np.zeros((*size, 3), np.uint8))
    assert np.array_equal(resize_mask(redrawn, mask.shape), mask)
