"""The pyramid of histograms of oriented gradients (Bosch, Zisserman and Munoz, 2007)."""

import cv2
import numpy as np

from coseg.core.arrays import Floats, Mask, Picture
from coseg.vision.histograms import normalised

ORIENTATIONS = 8
LEVELS = 3
LENGTH = ORIENTATIONS * sum(4**level for level in range(LEVELS))


def phog(picture: Picture, masks: Mask) -> Floats:
    """The directions of each region's edges, in ever finer grids over the region's box.

    Parameters
    ----------
    picture : (height, width, 3) uint8
    masks : (n, height, width) bool

    Returns
    -------
    (n, LENGTH) float32, coarsest grid first. A row sums to 1, or to 0 if the region has no edge.
    """
    grey = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (0, 0), 1)
    rows, columns = np.nonzero(cv2.Canny(grey, 20, 50))
    across, down = (slope[rows, columns].astype(float) for slope in cv2.spatialGradient(grey))
    magnitude = np.hypot(across, down)
    direction = np.rint(np.arctan2(down, across) / np.pi * ORIENTATIONS).astype(int) % ORIENTATIONS

    side = 2 ** (LEVELS - 1)
    finest = np.zeros((len(masks), side * side * ORIENTATIONS))
    for histogram, mask in zip(finest, masks, strict=True):
        # The edge that bounds a region lies on either side of its outline.
        grown = cv2.dilate(mask.view(np.uint8), np.ones((3, 3), np.uint8))
        left, top, width, height = cv2.boundingRect(grown)
        own = np.flatnonzero(grown[rows, columns])
        cell = (rows[own] - top) * side // height * side + (columns[own] - left) * side // width
        histogram += np.bincount(
            cell * ORIENTATIONS + direction[own], magnitude[own], len(histogram)
        )

    pyramid = [
        finest.reshape(-1, cells, side // cells, cells, side // cells, ORIENTATIONS)
        .sum(axis=(2, 4))
        .reshape(len(masks), -1)
        for cells in 2 ** np.arange(LEVELS)
    ]
    return normalised(np.hstack(pyramid))
