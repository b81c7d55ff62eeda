"""Minimum-barrier saliency, MB+ (Zhang et al., ICCV 2015): what is walled off from the frame."""

import math

import cv2
import numpy as np
from scipy.special import expit

from coseg.core.arrays import Array, Floats, Picture
from coseg.core.grids import frame
from coseg.vision.barrier import barrier_distance
from coseg.vision.contrast import stretched
from coseg.vision.kernel import kernel

# The depth of the four strips that stand for the background, as a share of the picture.
STRIP = 0.1


def barrier_saliency(picture: Picture) -> Floats:
    """How much each pixel stands out, from 0 to 1; all 0 for a flat picture.

    The constants suit pictures about 300 pixels long. Objects that cross the frame score low.

    Parameters
    ----------
    picture : (height, width, 3) uint8

    Returns
    -------
    (height, width) floats
    """
    lab = cv2.medianBlur(cv2.cvtColor(picture, cv2.COLOR_RGB2Lab), 5)
    edge = frame(lab.shape[:2])
    barriers = [barrier_distance(channel, edge) for channel in cv2.split(lab)]
    barrier = np.stack(barriers).sum(axis=0).astype(np.float32)
    saliency = stretched(stretched(barrier) + stretched(_unlike_frame(lab)))
    saliency = stretched((saliency * _centrality(*saliency.shape)).astype(np.float32))
    saliency = stretched(_flatten(saliency))
    high = saliency > 0.5
    if not high.any():
        return saliency
    return stretched(expit(10 * (saliency - (saliency[high].mean() + saliency[~high].mean()) / 2)))


def reconstruct(marker: Array, ceiling: Array) -> Array:
    """Dilate `marker` over four neighbours, never above `ceiling`, until nothing changes."""
    padded = np.pad(marker, 1)
    _grow(padded, ceiling)
    return padded[1:-1, 1:-1]


@kernel
def _grow(grown: Array, ceiling: Array) -> None:
    height, width = ceiling.shape
    changed = True
    while changed:
        changed = False
        for step in (1, -1):
            for i in range(height):
                y = i + 1 if step > 0 else height - i
                for j in range(width):
                    x = j + 1 if step > 0 else width - j
                    value = max(grown[y, x], grown[y - step, x], grown[y, x - step])
                    value = min(value, ceiling[y - 1, x - 1])
                    changed |= value != grown[y, x]
                    grown[y, x] = value


def _unlike_frame(lab: Array) -> Floats:
    """Mahalanobis distances from each strip's colours. The object may cover one of the strips."""
    rows, columns = (math.ceil(STRIP * side) for side in lab.shape[:2])
    colours = lab.astype(np.float32)
    maps = []
    for strip in (colours[:rows], colours[-rows:], colours[:, :columns], colours[:, -columns:]):
        samples = strip.reshape(-1, 3)
        covariance = np.cov(samples, rowvar=False, bias=True) + 50 * np.eye(3)
        whitener = np.linalg.inv(np.linalg.cholesky(covariance))
        affine = np.column_stack([whitener, -whitener @ samples.mean(axis=0, dtype=float)])
        squares = cv2.transform(cv2.transform(colours, affine) ** 2, np.ones((1, 3)))
        maps.append(stretched(np.sqrt(squares)))
    unlike: Floats = np.sum(maps, axis=0) - np.max(maps, axis=0)
    return unlike


def _centrality(height: int, width: int) -> Floats:
    down, across = (np.linspace(-1, 1, 2 * side + 1)[1::2] for side in (height, width))
    return 1 - np.sqrt((down[:, None] ** 2 + across**2) / 2)


def _flatten(saliency: Floats) -> Floats:
    """Open, then close, by reconstruction: small peaks and pits go, and outlines stay."""
    side = max(3, int(50 * math.sqrt(saliency.mean())))
    square = np.ones((side, side), np.uint8)
    levels = np.rint(255 * saliency).astype(np.uint8)
    for _ in range(2):
        levels = ~reconstruct(cv2.erode(levels, square), levels)
    return levels.astype(np.float32)
