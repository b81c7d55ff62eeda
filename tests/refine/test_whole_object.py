import cv2
import numpy as np
import pytest

from coseg.core.grids import coverage, resize_mask
from coseg.core.photo import Photo
from coseg.core.prediction import Prediction
from coseg.evaluation.demo import demo_group
from coseg.refine.scene import Scene
from coseg.refine.second_look import SecondLook
from coseg.refine.stages import EdgeCut
from coseg.refine.whole_object import WholeObject
from coseg.vision.scores import jaccard

_, PICTURE, CUP = list(demo_group())[3]


def refined(coarse, picture=PICTURE, stages=(WholeObject(448), EdgeCut())):  # noqa: B008
    small = resize_mask(coarse, (210, 280))
    prediction = Prediction((0, 0), (), 0.8, {}, coverage(small, (21, 28))).redrawn(small)
    for stage in stages:
        prediction = stage(prediction, Scene(Photo("", "", picture, size=picture.shape[:2])))
    return prediction


def spoiled(mask):
    """With a bite out of its side, a hole, and a skirt."""
    y, x = np.argwhere(mask).mean(axis=0).astype(int)
    rough = (mask | np.roll(mask, 12, axis=0)).astype(np.uint8)
    cv2.circle(rough, (x - 80, y), 30, 0, -1)
    cv2.circle(rough, (x + 20, y), 14, 0, -1)
    return rough.view(bool)


def test_a_spoiled_mask_becomes_the_whole_object_and_is_less_trusted_than_a_good_one():
    good, mended = refined(CUP), refined(spoiled(CUP))
    assert jaccard(spoiled(CUP), CUP) < 0.85
    assert jaccard(mended.mask, CUP) > 0.97
    assert mended.confidence < good.confidence - 0.08


def test_regions_beyond_those_that_sam_is_asked_about_are_kept():
    picture, discs = np.full((420, 560, 3), 200, np.uint8), np.zeros((420, 560), np.uint8)
    for row, column in np.ndindex(3, 4):
        cv2.circle(discs, (70 + 140 * column, 70 + 140 * row), 35, 1, -1)
    picture[discs > 0] = 200, 30, 30
    assert jaccard(refined(discs.view(bool), picture).mask, discs > 0) > 0.95


def test_an_absent_object_stays_absent():
    assert refined(np.zeros_like(CUP)).instances == ()


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (900, 2)])
def test_a_photo_of_any_shape_gets_a_mask_of_that_shape(size):
    assert refined(CUP, np.zeros((*size, 3), np.uint8)).mask.shape == size


def test_a_second_look_resolves_teeth_that_the_first_blurred():
    angles = np.linspace(0, 2 * np.pi, 160, endpoint=False)
    corners = 700 + np.resize([620, 540], 160) * np.stack([np.cos(angles), np.sin(angles)])
    gear = cv2.fillPoly(np.zeros((1400, 1400), np.uint8), [corners.T.astype(np.int32)], 1) > 0
    picture = np.where(gear[..., None], np.uint8([90, 90, 110]), np.uint8([200, 190, 170]))
    once, twice = (
        jaccard(refined(gear, picture, stages=(WholeObject(448), *more)).mask, gear)
        for more in ((), (SecondLook(3),))
    )
    assert twice > once
