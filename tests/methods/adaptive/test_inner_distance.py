import cv2
import numpy as np
import pytest

from coseg.methods.adaptive.inner_distance import inner_paths, inner_shape_contexts


def stroke(*points, width=9):
    return cv2.polylines(np.zeros((160, 160), np.uint8), [np.array(points)], False, 1, width) > 0


def difference(first, second):
    mean_first, mean_second = (inner_shape_contexts(m, 60).mean(axis=0) for m in (first, second))
    return np.abs(mean_first - mean_second).sum() / 59


def test_paths_go_around_a_corner():
    inside = np.zeros((22, 22), np.uint8)
    inside[:21, :6] = inside[15:21, :21] = 1
    corners = np.array([(0, 0), (20, 0), (20, 20), (15, 20), (15, 5), (0, 5)], float)
    lengths, first_steps = inner_paths(corners, inside)
    assert lengths[5, 3] == pytest.approx(30, abs=0.01)
    assert lengths[0, 2] == pytest.approx(2 * np.hypot(15, 5), abs=0.01)
    assert first_steps[5, 3] == first_steps[0, 2] == 4
    np.testing.assert_allclose(lengths, lengths.T, atol=0.01)


def test_paths_in_a_convex_shape_are_straight():
    angles = np.sort(np.random.default_rng(0).uniform(0, 2 * np.pi, 20))
    points = 15 + 12 * np.stack([np.sin(angles), np.cos(angles)], axis=1)
    lengths, first_steps = inner_paths(points, np.ones((31, 31), np.uint8))
    np.testing.assert_allclose(lengths, np.linalg.norm(points[:, None] - points, axis=2), atol=1e-4)
    assert (first_steps == np.arange(20)).all()


def test_bending_turning_and_scaling_matter_less_than_another_shape():
    rod = stroke((20, 80), (140, 80))
    bent = stroke((40, 40), (40, 100), (100, 100))
    small = stroke((20, 20), (62, 62), width=4)
    disk = stroke((80, 80), (80, 81), width=70)
    assert max(difference(rod, bent), difference(rod, small)) < difference(rod, disk) / 3


def test_each_point_counts_all_others_unless_the_mask_is_empty():
    mask = np.zeros((5, 5), bool)
    assert not inner_shape_contexts(mask, 12).any()
    mask[4, 4] = True
    assert (inner_shape_contexts(mask, 12).sum(axis=1) == 11).all()
