"""Boxes around masks."""

import cv2
import numpy as np

from coseg.arrays import Mask


def padded_box(mask: Mask, margin: int) -> tuple[slice, slice]:
    """The rows and columns within `margin` pixels of a mask's bounds, as far as the frame goes."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    rows = slice(max(y - margin, 0), min(y + height + margin, mask.shape[0]))
    return rows, slice(max(x - margin, 0), min(x + width + margin, mask.shape[1]))


def frame(grid: tuple[int, ...]) -> Mask:
    """The outermost cells of a grid."""
    ring = np.ones(grid, bool)
    ring[1:-1, 1:-1] = False
    return ring
