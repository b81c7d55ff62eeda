"""For the best quality: SAM redraws the outline of each region that the method found."""

from collections.abc import Callable

import cv2
import numpy as np

from coseg.core.arrays import Floats, Mask
from coseg.core.grids import coverage, resize

MOST_REGIONS = 6
SMALLEST_SHARE = 0.02
OVERLAPS = (0.5, 0.7)
"""From no trust in an outline to full trust, by its overlap with the region. SAM outlines one
thing, so it disagrees where a region is a crowd, or has parts too thin for it."""
REACH = 0.04
WEIGHT, SUREST = 6.0, 4.0


def outline_evidence(mask: Mask, outline: Callable[[Floats], Floats]) -> Floats | float:
    """Evidence for each pixel of `mask`'s size, from the outlines of its regions' boxes."""
    _, regions, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    largest = np.argsort(-areas, kind="stable")[:MOST_REGIONS]
    chosen = 1 + largest[areas[largest] >= SMALLEST_SHARE * areas.sum()]
    if len(chosen) == 0:
        return 0.0
    corners, sides = stats[chosen, :2], stats[chosen, 2:4]
    guesses = outline(np.hstack([corners, corners + sides]) / np.tile(mask.shape[::-1], 2))

    outlines, trusts, distances = [], [], []
    for label, logits in zip(chosen, guesses, strict=True):
        region = coverage(regions == label, logits.shape[1:])
        inside = logits > 0
        overlaps = (inside * region).sum(axis=(1, 2)) / (
            np.maximum(inside, region).sum(axis=(1, 2)) + 1e-6
        )
        outlines.append(logits[overlaps.argmax()])
        trusts.append(np.interp(overlaps.max(), OVERLAPS, (0, 1)))
        distances.append(cv2.distanceTransform((region == 0).view(np.uint8), cv2.DIST_L2, 3))

    union = np.max(outlines, axis=0)
    concerned = (np.min(distances, axis=0) < REACH * len(union)) | (union > 0)
    trust = np.array(trusts, np.float32)[np.argmin(distances, axis=0)] * concerned
    union = cv2.resize(union, mask.shape[::-1], interpolation=cv2.INTER_CUBIC)
    evidence: Floats = WEIGHT * union.clip(-SUREST, SUREST) * resize(trust, mask.shape)
    return evidence
