"""Colour statistics that vary over a picture: a few colours, counted in each cell of a grid."""

from functools import lru_cache

import numpy as np

from coseg.core.arrays import Array, Floats, Integers, Mask
from coseg.vision.histograms import colour_bins
from coseg.vision.kernel import kernel
from coseg.vision.words import learn_words, nearest_words

LEVELS = 64
LATTICE = np.mgrid[20:256:54, 32:256:32, 32:256:32].reshape(3, -1).T.astype(np.float32)
"""Colours of CIELAB. Saved models hold histograms on them."""


def learn_palette(image: Array, count: int) -> Floats:
    """Up to `count` typical colours of a byte image, ``(count, 3)``.

    Each distinct colour counts once, so that a small object gets its share of the palette.
    """
    return learn_words(_distinct_colours(image)[2], count)


def palette_indices(image: Array, palette: Floats) -> Integers:
    """The nearest colour of the palette to each pixel, as ``(height, width)`` bytes."""
    bins, present, colours = _distinct_colours(image)
    table = np.zeros(LEVELS**3, np.uint8)
    table[present] = nearest_words(colours, palette)
    return table.take(bins)


def lattice_nearness(palette: Floats, spread: float) -> Floats:
    """How near each colour is to each of `LATTICE`, on which all pictures' palettes compare."""
    distances = np.square(palette[:, None] - LATTICE).sum(axis=2)
    nearness: Floats = np.exp(-np.minimum(distances / (2 * spread**2), 30))
    return nearness


def _distinct_colours(image: Array) -> tuple[Integers, Integers, Integers]:
    bins = colour_bins(image, (LEVELS,) * 3)
    is_present = np.zeros(LEVELS**3, bool)
    is_present[bins] = True
    present = np.flatnonzero(is_present)
    step = 256 // LEVELS
    return bins, present, np.stack(np.unravel_index(present, (LEVELS,) * 3), axis=1) * step


@kernel
def count_colours(indices: Integers, counted: Mask, shape: tuple[int, int, int]) -> Floats:
    """How many `counted` pixels have each colour, for `shape` = (rows, columns, colours)."""
    height, width = indices.shape
    counts = np.zeros(shape, np.float32)
    columns = np.arange(width) * shape[1] // width
    for y in range(height):
        row = counts[y * shape[0] // height]
        for x in range(width):
            if counted[y, x]:
                row[columns[x], indices[y, x]] += 1
    return counts


@kernel
def look_up(indices: Integers, table: Floats) -> Floats:
    """Each pixel's value in a ``(rows, columns, colours)`` table, bilinear between the cells."""
    height, width = indices.shape
    rows, columns, _ = table.shape
    across = np.clip((np.arange(width) + 0.5) * columns / width - 0.5, 0, columns - 1)
    lefts = across.astype(np.int64)
    rights, shares = np.minimum(lefts + 1, columns - 1), (across - lefts).astype(np.float32)
    values = np.empty((height, width), np.float32)
    for y in range(height):
        down = min(max((y + 0.5) * rows / height - 0.5, 0), rows - 1)
        above, below = table[int(down)], table[min(int(down) + 1, rows - 1)]
        share = np.float32(down - int(down))
        for x in range(width):
            colour, left, right = indices[y, x], lefts[x], rights[x]
            first = above[left, colour] + share * (below[left, colour] - above[left, colour])
            second = above[right, colour] + share * (below[right, colour] - above[right, colour])
            values[y, x] = first + shares[x] * (second - first)
    return values


def blur_cells(table: Floats, sigma: float) -> Floats:
    """A Gaussian mean over the first two axes of a small ``(rows, columns, colours)`` table."""
    rows, columns, _ = table.shape
    by_row = _gaussian(rows, sigma) @ table.reshape(rows, -1)
    return _gaussian(columns, sigma) @ by_row.reshape(table.shape)


@lru_cache(maxsize=256)
def _gaussian(length: int, sigma: float) -> Floats:
    offsets = (np.arange(length)[:, None] - np.arange(length)) / sigma
    weights = np.exp(-(offsets**2) / 2) * (np.abs(offsets) < 5)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
