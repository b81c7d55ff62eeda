"""Histograms of regions, and the chi-square similarity between them."""

import numpy as np

from coseg.core.arrays import Floats, Integers, Picture
from coseg.vision.kernel import kernel


def colour_bins(picture: Picture, levels: tuple[int, int, int]) -> Integers:
    """Each pixel's cell, ``(height, width)``, in a grid with `levels` steps for each channel."""
    steps = picture.astype(np.int32) * np.array(levels, np.int32) >> 8
    bins: Integers = (steps[..., 0] * levels[1] + steps[..., 1]) * levels[2] + steps[..., 2]
    return bins


def place_bins(size: tuple[int, ...], cells: int) -> Integers:
    """Each pixel's cell, ``(height, width)``, in a grid with `cells` steps down and across."""
    rows, columns = (np.arange(side) * cells // side for side in size)
    return rows[:, None] * cells + columns


def tally(regions: Integers, bins: Integers, shape: tuple[int, int]) -> Floats:
    """How often each bin occurs in each region. `shape` is ``(regions, bins)``."""
    pairs = regions.ravel().astype(np.intp) * shape[1] + bins.ravel()
    return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape).astype(np.float32)


def normalised(counts: Floats) -> Floats:
    """Scale the last axis to a sum of 1. An empty histogram stays empty."""
    shares: Floats = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-12)
    return shares.astype(np.float32, copy=False)


def chi_square_similarity(first: Floats, second: Floats) -> Floats:
    """One minus the chi-square distance, ``1 - sum((p - q)^2 / (p + q)) / 2``, for every pair.

    Parameters
    ----------
    first : (n, bins) floats
    second : (m, bins) floats
        Rows sum to 1, or are empty. An empty histogram resembles nothing.

    Returns
    -------
    (n, m) float32, from 0 (no bin shared) to 1 (equal).
    """
    return _harmonic_sums(
        np.ascontiguousarray(first, np.float32), np.ascontiguousarray(second.T, np.float32)
    )


@kernel
def _harmonic_sums(rows: Floats, columns: Floats) -> Floats:
    # (p - q)^2 / (p + q) = p + q - 4pq / (p + q), so the similarity is the sum of 2pq / (p + q),
    # to which empty bins add nothing.
    sums = np.zeros((rows.shape[0], columns.shape[1]), np.float32)
    for row in range(rows.shape[0]):
        for index in range(rows.shape[1]):
            share = rows[row, index]
            if share > 0:
                for column in range(columns.shape[1]):
                    other = columns[index, column]
                    sums[row, column] += (share + share) * other / (share + other)
    return sums
