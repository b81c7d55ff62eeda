import itertools

import cv2
import numpy as np
import pytest

from coseg.methods.adaptive.contours import ACROSS, boundary_strength, nested_regions
from coseg.vision.scores import jaccard


@pytest.mark.parametrize("orientation", range(4))
def test_a_boundary_is_strongest_at_its_own_orientation(orientation):
    side = np.tensordot(ACROSS[orientation], np.indices((41, 41)) - 20, 1)
    picture = np.repeat(128 + 30 * np.clip(side, -2, 2)[..., None], 3, axis=2).astype(np.uint8)
    strength = boundary_strength(picture)[:, 20, 20]
    assert strength[orientation] == pytest.approx(strength.max())
    assert strength[orientation - 2] == pytest.approx(0, abs=1e-3)
    assert strength[orientation] > 0.2


def test_a_weak_boundary_vanishes_before_a_strong_one():
    picture = np.full((60, 90, 3), 120, np.uint8)
    picture[15:45, 10:35] = 135
    picture[15:45, 55:80] = (230, 20, 20)
    fine, coarse, whole = nested_regions(picture, (0.02, 0.25, 1))
    assert fine[30, 22] != fine[2, 2]
    assert coarse[30, 22] == coarse[2, 2]
    assert jaccard(coarse == coarse[30, 67], picture[..., 0] == 230) > 0.85
    assert not whole.any()


@pytest.mark.parametrize("seed", range(3))
def test_regions_are_nested_and_counted_from_zero(seed):
    noise = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    levels = nested_regions(cv2.resize(noise, (80, 60)), (0.05, 0.1, 0.15, 0.2))
    assert levels[0].max() > levels[-1].max()
    for fine, coarse in itertools.pairwise(levels):
        assert len(set(zip(fine.flat, coarse.flat, strict=True))) == fine.max() + 1


def test_a_flat_picture_is_one_region():
    assert not nested_regions(np.full((20, 30, 3), 9, np.uint8), (0, 0.5)).any()
