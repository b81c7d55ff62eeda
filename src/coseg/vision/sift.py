"""Dense SIFT: upright descriptors of one size on a grid (Lowe, 2004; Liu et al., 2011)."""

import cv2
import numpy as np

from coseg.core.arrays import Array, Floats, Picture
from coseg.vision.kernel import kernel

ORIENTATIONS = 8
CELLS = 4
CELL = 4
"""The side of each of the `CELLS` by `CELLS` cells, in pixels."""
LENGTH = CELLS * CELLS * ORIENTATIONS
# Lowe's cap on one bin of a unit descriptor, and the usual scale that makes it a byte.
CAP = 0.2
SCALE = 512


def dense_sift(picture: Picture, *, step: int = 1, floor: float = 1.0) -> Array:
    """Describe the pixels ``picture[::step, ::step]`` by the gradients around them.

    Parameters
    ----------
    picture : (height, width, 3) uint8
    step
        The distance between descriptors, in pixels.
    floor
        Descriptors of less contrast fade towards zero, so that noise in a flat area is not
        stretched into texture. About the gradient in grey levels a pixel; must be positive.

    Returns
    -------
    (ceil(height / step), ceil(width / step), 128) uint8
        Ordered by cell row, cell column and direction. The length is 512 above the floor.
    """
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)
    across = cv2.Sobel(grey, -1, 1, 0, scale=1 / 8, borderType=cv2.BORDER_REPLICATE)
    down = cv2.Sobel(grey, -1, 0, 1, scale=1 / 8, borderType=cv2.BORDER_REPLICATE)
    votes = _votes(np.sqrt(across**2 + down**2), np.arctan2(down, across))
    # A tent filter shares each vote between the nearest cells, for all descriptors at once.
    tent = (CELL - np.abs(np.arange(1 - CELL, CELL, dtype=np.float32))) / CELL**2
    pooled = cv2.sepFilter2D(votes, -1, tent, tent, borderType=cv2.BORDER_CONSTANT)
    return _descriptors(pooled, step, CELLS * float(floor))


@kernel
def _votes(magnitude: Floats, angle: Floats) -> Floats:
    """Share each gradient between its two nearest directions."""
    height, width = angle.shape
    votes = np.zeros((height, width, ORIENTATIONS), np.float32)
    for row in range(height):
        for column in range(width):
            position = (angle[row, column] / (2 * np.pi) + 1) * ORIENTATIONS
            lower = int(position)
            upper_share = (position - lower) * magnitude[row, column]
            votes[row, column, lower % ORIENTATIONS] = magnitude[row, column] - upper_share
            votes[row, column, (lower + 1) % ORIENTATIONS] = upper_share
    return votes


@kernel
def _descriptors(pooled: Array, step: int, least_length: float) -> Array:
    height, width = pooled.shape[:2]
    rows, columns = -(-height // step), -(-width // step)
    descriptors = np.empty((rows, columns, LENGTH), np.uint8)
    # A whole row of descriptors at a time, bin by bin, so that every inner loop is vectorised.
    bins = np.empty((LENGTH, columns), np.float32)
    offsets = (2 * np.arange(CELLS) - (CELLS - 1)) * CELL // 2
    for row in range(rows):
        for index in range(CELLS * CELLS):
            y = min(max(row * step + offsets[index // CELLS], 0), height - 1)
            for column in range(columns):
                x = min(max(column * step + offsets[index % CELLS], 0), width - 1)
                for direction in range(ORIENTATIONS):
                    bins[index * ORIENTATIONS + direction, column] = pooled[y, x, direction]

        length = _lengths(bins)
        for index in range(LENGTH):
            for column in range(columns):
                bins[index, column] = min(bins[index, column], np.float32(CAP) * length[column])
        gain = (SCALE * np.minimum(length / least_length, 1) / _lengths(bins)).astype(np.float32)
        for index in range(LENGTH):
            for column in range(columns):
                bins[index, column] = min(
                    bins[index, column] * gain[column] + np.float32(0.5), np.float32(255)
                )
        for column in range(columns):
            for index in range(LENGTH):
                descriptors[row, column, index] = np.int32(bins[index, column])
    return descriptors


@kernel
def _lengths(bins: Floats) -> Floats:
    squares = np.full(bins.shape[1], 1e-12, np.float32)
    for index in range(len(bins)):
        for column in range(bins.shape[1]):
            squares[column] += bins[index, column] * bins[index, column]
    return np.sqrt(squares)
