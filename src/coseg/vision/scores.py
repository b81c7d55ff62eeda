"""How well one mask matches another."""

import math

import cv2
import numpy as np

from coseg.core.arrays import Array, Mask

BOUNDARY_TOLERANCE = 0.008
"""As a share of the diagonal; the value of the DAVIS benchmark (Perazzi et al., 2016)."""


def jaccard(mask: Mask, truth: Mask) -> float:
    """J: intersection over union, and 1 where both are empty."""
    union = np.count_nonzero(mask | truth)
    return float(np.count_nonzero(mask & truth) / union) if union else 1.0


def pixel_accuracy(mask: Mask, truth: Mask) -> float:
    """P: the share of pixels labelled correctly."""
    return float(np.count_nonzero(mask == truth) / truth.size)


def boundary_f(mask: Mask, truth: Mask, tolerance: float = BOUNDARY_TOLERANCE) -> float:
    """F: the harmonic mean of how much of each outline lies within `tolerance` of the other."""
    found, wanted = outline(mask), outline(truth)
    if not (found.any() and wanted.any()):
        return float(np.array_equal(mask, truth))
    radius = math.ceil(tolerance * math.hypot(*truth.shape))
    precision, recall = _share_near(found, wanted, radius), _share_near(wanted, found, radius)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def boundary_iou(mask: Mask, truth: Mask) -> float:
    """B: J of the bands within 0.5% of the diagonal inside each outline."""
    width = 0.005 * math.hypot(*truth.shape)
    return jaccard(*(each & (_distance_to(~each) <= width) for each in (mask, truth)))


def outline(mask: Mask) -> Mask:
    """The object's pixels that touch the background. The frame of the picture is no outline."""
    inner = cv2.erode(mask.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    return np.greater(mask, inner)


def _share_near(points: Mask, target: Mask, radius: int) -> float:
    return float(np.mean(_distance_to(target)[points] <= radius))


def _distance_to(target: Mask) -> Array:
    return cv2.distanceTransform((~target).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
