"""Asking SAM for the object that a rough region stands for."""

import cv2
import numpy as np

from coseg.core.arrays import Array, Floats, Mask
from coseg.core.grids import padded_box
from coseg.networks.sam2.predictor import Click, Embedding, Label, Sam

INNER_POINTS, ROUNDS = 3, 3
MASK_GAIN = 2
"""SAM is less sure on small inputs than it was in training, so its logits go back in doubled."""
QUALITY_WEIGHT, COVERAGE_WEIGHT, STABILITY_WEIGHT = 0.6, 0.3, 0.3


def answer_for(sam: Sam, embedding: Embedding, region: Mask, extent: Mask) -> Floats:
    """The logits of the object in `region`, from points inside it and a box around `extent`.

    Each later round shows SAM its own answer, and moves the box to what that answer covers.
    """
    clicks = inner_points(region)
    logits = _best_of(*sam.decode(embedding, [*clicks, *_corners(extent)]), region)
    for _ in range(ROUNDS - 1):
        box = _corners(region | (logits > 0))
        logits = _best_of(*sam.decode(embedding, [*clicks, *box], MASK_GAIN * logits), region)
    return logits


def improved(sam: Sam, embedding: Embedding, logits: Floats) -> Floats:
    """SAM's own version of `logits`, which are of an object that may run out of the picture."""
    outside = [(x, y, Label.BACKGROUND) for x, y, _ in inner_points(logits <= 0)]
    clicks = [*inner_points(logits > 0), *outside]
    return _best_of(*sam.decode(embedding, clicks, MASK_GAIN * logits), logits > 0)


def around(region: Mask) -> list[Click]:
    """Points inside a region, and its box."""
    return [*inner_points(region), *_corners(region)]


def stability(answers: Floats) -> Floats:
    """How little each answer changes if its threshold does: 1 for a crisp outline."""
    return _areas(answers > 1.5) / _areas(answers > -1.5)


def _best_of(answers: Floats, qualities: Floats, region: Mask) -> Floats:
    """The answer that best matches and covers the region, is crisp, and has SAM's own trust."""
    shared = _areas((answers > 0) & region)
    merits = shared / _areas((answers > 0) | region) + COVERAGE_WEIGHT * shared / region.sum()
    merits += STABILITY_WEIGHT * stability(answers) + QUALITY_WEIGHT * qualities
    best: Floats = answers[merits.argmax()]
    return best


def inner_points(region: Mask, count: int = INNER_POINTS) -> list[Click]:
    """Points that are deep inside a region and far from each other."""
    depth = depth_in(region)
    merit = np.sqrt(depth) * (depth >= min(1.5, depth.max()))
    (rows, columns), apart = np.indices(region.shape), np.full(region.shape, float(region.size))
    clicks = []
    for _ in range(count):
        y, x = divmod(int((merit * apart).argmax()), region.shape[1])
        clicks.append(click_at(x, y, region, Label.OBJECT))
        apart = np.minimum(apart, 1 + np.hypot(rows - y, columns - x))
    return clicks


def depth_in(region: Mask) -> Floats:
    """Each pixel's distance from what is outside a region, or beyond the frame."""
    depth: Array = cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 3)
    return depth[1:-1, 1:-1]


def _areas(masks: Mask) -> Floats:
    areas: Floats = masks.sum(axis=(1, 2)) + 1e-6
    return areas


def _corners(mask: Mask) -> list[Click]:
    (rows, columns), (height, width) = padded_box(mask, 0), mask.shape
    return [
        (columns.start / width, rows.start / height, Label.TOP_LEFT),
        (columns.stop / width, rows.stop / height, Label.BOTTOM_RIGHT),
    ]


def click_at(x: int, y: int, grid: Mask, label: Label) -> Click:
    return (x + 0.5) / grid.shape[1], (y + 0.5) / grid.shape[0], label
