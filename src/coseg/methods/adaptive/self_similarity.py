"""Local self-similarity (Shechtman and Irani, 2007): the layout of a texture, not its colours."""

import cv2
import numpy as np

from coseg.core.arrays import Array, Floats, Integers, Picture
from coseg.vision.kernel import kernel

RINGS = 3
SECTORS = 12
NOISE = 25.0
"""The squared difference for each pixel and channel that is put down to noise."""


def self_similarity(picture: Picture, points: Integers, *, radius: int, patch: int) -> Array:
    """Where, around each point, the patch at that point recurs.

    Parameters
    ----------
    picture : (height, width, 3) uint8
    points : (n, 2) rows and columns
    radius
        How far to look; at least 8, so that every bin holds a pixel.
    patch
        The patch's side, which is odd.

    Returns
    -------
    (n, RINGS * SECTORS) uint8: the best match in each log-polar bin, stretched from 0 to 255.
    """
    margin = radius + patch // 2
    lab = cv2.cvtColor(picture, cv2.COLOR_RGB2Lab).transpose(2, 0, 1)
    planes = np.pad(lab, ((0, 0), (margin, margin), (margin, margin)), "reflect")
    least, variance = _least_differences(
        np.ascontiguousarray(planes, np.float32), points, log_polar_bins(radius), patch
    )
    match = np.exp(-np.minimum(least / np.maximum(variance, NOISE * 3 * patch**2)[:, None], 30))
    match -= match.min(axis=1, keepdims=True)
    # The floor keeps the faint ripples of a flat area from being stretched into a pattern.
    match *= 255 / np.maximum(match.max(axis=1, keepdims=True), 0.1)
    return np.asarray(np.rint(match), np.uint8)


def log_polar_bins(radius: int) -> Integers:
    """The bin of each offset up to `radius`; -1 beyond it, and at the centre and its neighbours."""
    down, right = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    distance = np.hypot(down, right)
    ring = np.searchsorted(np.geomspace(2, radius, RINGS + 1)[1:-1], distance)
    sector = np.rint(np.arctan2(down, right) / (2 * np.pi) * SECTORS).astype(int) % SECTORS
    return np.where((distance >= 2) & (distance <= radius), ring * SECTORS + sector, -1)


@kernel
def _least_differences(
    planes: Floats, points: Integers, bins: Integers, patch: int
) -> tuple[Floats, Floats]:
    """The least squared difference in each bin, and the largest one to an adjacent patch."""
    side, radius = len(bins), len(bins) // 2
    least = np.full((len(points), RINGS * SECTORS), np.inf, np.float32)
    variance = np.zeros(len(points), np.float32)
    # A neighbourhood is copied to one flat run, so that the inner loop is long and vectorised.
    span = side + patch - 1
    window = np.zeros(span * span + patch, np.float32)
    surface = np.empty(side * span, np.float32)
    for index in range(len(points)):
        top, left = points[index, 0], points[index, 1]
        surface[:] = 0
        for plane in planes:
            for row in range(span):
                source, target = plane[top + row, left:], window[row * span :]
                for column in range(span):
                    target[column] = source[column]
            for down in range(patch):
                for right in range(patch):
                    shifted = window[down * span + right :]
                    centre = shifted[radius * span + radius]
                    for offset in range(len(surface)):
                        surface[offset] += (shifted[offset] - centre) * (shifted[offset] - centre)
        for row in range(side):
            for column in range(side):
                difference, slot = surface[row * span + column], bins[row, column]
                if slot >= 0:
                    least[index, slot] = min(least[index, slot], difference)
                elif abs(row - radius) <= 1 and abs(column - radius) <= 1:
                    variance[index] = max(variance[index], difference)
    return least, variance
