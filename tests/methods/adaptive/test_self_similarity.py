import cv2
import numpy as np
import pytest

from coseg.methods.adaptive.self_similarity import NOISE, log_polar_bins, self_similarity

CENTRE = np.array([[20, 20]])


@pytest.mark.parametrize(("radius", "patch"), [(8, 3), (10, 3), (12, 5)])
def test_against_patch_by_patch_differences(radius, patch):
    picture = cv2.resize(np.random.default_rng(1).integers(0, 256, (9, 9, 3), np.uint8), (41, 41))
    lab = cv2.cvtColor(picture, cv2.COLOR_RGB2Lab).astype(float)
    near = slice(20 - radius - patch // 2, 21 + radius + patch // 2)
    patches = np.lib.stride_tricks.sliding_window_view(lab[near, near], (patch, patch), (0, 1))
    ssd = ((patches - patches[radius, radius]) ** 2).sum(axis=(2, 3, 4))
    adjacent = ssd[radius - 1 : radius + 2, radius - 1 : radius + 2]
    surface = np.exp(-ssd / max(NOISE * 3 * patch**2, adjacent.max()))
    best = np.array([surface[log_polar_bins(radius) == index].max() for index in range(36)])
    found = self_similarity(picture, CENTRE, radius=radius, patch=patch)[0]
    np.testing.assert_allclose(found, 255 * (best - best.min()) / np.ptp(best), atol=0.51)


def test_layout_matters_and_colour_does_not():
    line = np.zeros((41, 41, 1), bool)
    line[19:22] = True

    def described(mask, ink, paper):
        picture = np.where(mask, ink, paper).astype(np.uint8)
        return self_similarity(picture, CENTRE, radius=10, patch=3)[0].astype(int)

    red = described(line, (255, 0, 0), (255, 255, 255))
    assert np.abs(red - described(line, (250, 250, 0), (0, 0, 90))).max() <= 2
    assert np.abs(red - described(line.swapaxes(0, 1), (255, 0, 0), (255, 255, 255))).max() > 200


def test_a_flat_area_has_no_pattern_even_in_a_corner():
    flat = np.full((4, 4, 3), 80, np.uint8)
    assert not self_similarity(flat, np.array([[0, 0], [3, 3]]), radius=10, patch=3).any()
