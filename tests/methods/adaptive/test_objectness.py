import itertools

import cv2
import numpy as np
import pytest

from coseg.methods.adaptive import objectness
from coseg.methods.adaptive.objectness import WINDOWS, best_windows
from coseg.methods.adaptive.superpixels import graph_superpixels
from coseg.vision.histograms import colour_bins
from coseg.vision.scores import jaccard

CELL = 6


def mask_of(window):
    mask = np.zeros((16 * CELL,) * 2, bool)
    top, left, bottom, right = np.maximum(window, 0)
    mask[top:bottom, left:right] = True
    return mask


OBJECT = mask_of((19, 43, 53, 77))
PICTURE = np.where(OBJECT[..., None], (220, 40, 40), (70, 130, 180)).astype(np.uint8)
BLOBS = cv2.resize(np.random.default_rng(0).integers(0, 256, (7, 7, 3), np.uint8), OBJECT.shape)


@pytest.mark.parametrize(
    "cue",
    [
        objectness.multiscale_saliency,
        objectness.colour_contrast,
        objectness.edge_density,
        objectness.superpixel_straddling,
    ],
)
def test_each_cue_prefers_the_object_to_the_ground(cue):
    score = dict(zip(map(tuple, WINDOWS.tolist()), cue(PICTURE), strict=True))
    assert score[3, 7, 9, 13] > score[10, 0, 16, 6]


def test_colour_contrast_against_plain_histograms():
    bins = colour_bins(cv2.cvtColor(BLOBS, cv2.COLOR_RGB2Lab), (4, 8, 8))
    for window, score in zip(WINDOWS[::997], objectness.colour_contrast(BLOBS)[::997], strict=True):
        margins = (window[2:] - window[:2]) // 2
        inside = mask_of(window * CELL)
        ring = mask_of((window + np.r_[-margins, margins]) * CELL) & ~inside
        p, q = (np.bincount(bins[each], minlength=256) / each.sum() for each in (inside, ring))
        assert score == pytest.approx(((p - q) ** 2 / (p + q + 1e-12)).sum(), abs=1e-4)


def test_straddling_against_plain_counts():
    labels = graph_superpixels(BLOBS, scale=450, smallest=78)
    scores = objectness.superpixel_straddling(BLOBS)
    for window, score in zip(WINDOWS[::997], scores[::997], strict=True):
        inside = mask_of(window * CELL)
        sides = [np.bincount(labels.ravel(), each.ravel()) for each in (inside, ~inside)]
        assert score == pytest.approx(1 - np.minimum(*sides).sum() / inside.sum())


def test_the_best_window_frames_the_object_and_the_rest_differ():
    masks = [mask_of(window) for window in best_windows(PICTURE, 10)]
    assert jaccard(masks[0], OBJECT) > 0.5
    assert max(jaccard(*pair) for pair in itertools.combinations(masks, 2)) <= 0.5
