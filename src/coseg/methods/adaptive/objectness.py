"""Windows that are likely to hold an object (Alexe, Deselaers and Ferrari, 2012).

A window is ``(top, left, bottom, right)``, without its bottom row and right column.
"""

import math

import cv2
import numpy as np
from scipy.stats import rankdata

from coseg.core.arrays import Array, Floats, Integers, Picture
from coseg.core.grids import resize
from coseg.methods.adaptive.superpixels import graph_superpixels
from coseg.vision.histograms import colour_bins, place_bins, tally
from coseg.vision.kernel import kernel

CELLS = 16
"""Windows have their corners on a lattice with this many cells a side."""
SALIENCY_THRESHOLDS = {16: 0.43, 24: 0.32, 32: 0.34, 48: 0.35, 64: 0.26}
EDGE_RING = 1.17
OVERLAP = 0.5


def _lattice_windows() -> Integers:
    start, stop = np.triu_indices(CELLS + 1, 2)
    rows, columns = np.indices((len(start), len(start))).reshape(2, -1)
    return np.stack([start[rows], start[columns], stop[rows], stop[columns]], axis=1)


WINDOWS = _lattice_windows()
"""Every window of at least 2 by 2 cells, in cells."""


def best_windows(picture: Picture, count: int) -> Integers:
    """The `count` best windows, ``(count, 4)`` in pixels, best first.

    A window's score is the product of its ranks under the four cues, which needs no training.
    A window is dropped if its intersection over union with a better one exceeds `OVERLAP`.
    The picture must have at least `CELLS` pixels a side.
    """
    cues = [multiscale_saliency, colour_contrast, edge_density, superpixel_straddling]
    score = np.prod([rankdata(cue(picture)) for cue in cues], axis=0)
    best = []
    for _ in range(count):
        window = WINDOWS[score.argmax()]
        best.append(window)
        common = np.hstack(
            [np.maximum(WINDOWS[:, :2], window[:2]), np.minimum(WINDOWS[:, 2:], window[2:])]
        )
        shared = _area(common)
        score[shared > OVERLAP * (_area(WINDOWS) + _area(window) - shared)] = 0
    return _in_pixels(np.array(best), picture.shape)


def multiscale_saliency(picture: Picture) -> Floats:
    """For each of `WINDOWS`: the salient mass inside, times the share of pixels that are salient.

    Saliency is the spectral residual of each channel at five sizes (Hou and Zhang, 2007).
    """
    score = np.zeros(len(WINDOWS))
    for side, threshold in SALIENCY_THRESHOLDS.items():
        saliency = _spectral_residual(resize(picture, (side, side)))
        salient = (saliency > threshold).astype(np.float32)
        mass, density = (resize(each, (CELLS, CELLS)) for each in (saliency * salient, salient))
        score += _salient_mass(_integral(mass), _integral(density), WINDOWS)
    return score


def colour_contrast(picture: Picture) -> Floats:
    """For each of `WINDOWS`: the chi-square distance between its Lab colours and those around."""
    bins = colour_bins(np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2Lab), np.uint8), (4, 8, 8))
    margins = (WINDOWS[:, 2:] - WINDOWS[:, :2]) // 2
    outer = np.clip(WINDOWS + np.hstack([-margins, margins]), 0, CELLS)
    return _ring_contrast(_integral_counts(bins), WINDOWS, outer)


def edge_density(picture: Picture) -> Floats:
    """For each of `WINDOWS`: the edge pixels just inside its frame, over the frame's length."""
    edges = cv2.Canny(cv2.GaussianBlur(picture, (0, 0), 1), 60, 150)
    table = cv2.integral(edges // 255)
    outer = _in_pixels(WINDOWS, picture.shape)
    sides = outer[:, 2:] - outer[:, :2]
    margins = np.ceil(sides * (1 - 1 / EDGE_RING) / 2).astype(int)
    inner = outer + np.hstack([margins, -margins])

    def inside(windows: Integers) -> Array:
        top, left, bottom, right = windows.T
        total = table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]
        return np.asarray(total)

    density: Floats = (inside(outer) - inside(inner)) / (2 * sides.sum(axis=1))
    return density


def superpixel_straddling(picture: Picture) -> Floats:
    """For each of `WINDOWS`: 1 where no superpixel crosses its frame, less as more do."""
    factor = math.sqrt(picture.shape[0] * picture.shape[1] / 60_000)
    superpixels = graph_superpixels(picture, scale=450, smallest=round(200 * factor))
    return _unstraddled(_integral_counts(superpixels), WINDOWS)


def _spectral_residual(image: Array) -> Floats:
    spectrum = np.fft.fft2(image, axes=(0, 1))
    amplitude = np.log(np.abs(spectrum) + 1)
    residual = np.exp(amplitude - cv2.blur(amplitude, (3, 3)) + 1j * np.angle(spectrum))
    disk = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)).astype(np.float32)
    energy = np.abs(np.fft.ifft2(residual, axes=(0, 1))).astype(np.float32) ** 2
    saliency = cv2.filter2D(energy, -1, disk)
    saliency -= saliency.min(axis=(0, 1))
    return np.asarray(saliency / (saliency.max(axis=(0, 1)) + 1e-12), np.float32)


def _area(windows: Integers) -> Integers:
    height, width = (np.maximum(windows[..., axis + 2] - windows[..., axis], 0) for axis in (0, 1))
    return np.asarray(height * width)


def _in_pixels(windows: Integers, size: tuple[int, ...]) -> Integers:
    return np.asarray(np.ceil(windows * np.array(size[:2] * 2) / CELLS), int)


def _integral(cells: Floats) -> Floats:
    return np.pad(cells.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0), (0, 0)))


def _integral_counts(labels: Integers) -> Floats:
    """For each lattice point, how often each label that occurs does so above and to the left."""
    counts = tally(place_bins(labels.shape, CELLS), labels, (CELLS * CELLS, labels.max() + 1))
    return np.ascontiguousarray(_integral(counts[:, counts.any(axis=0)].reshape(CELLS, CELLS, -1)))


@kernel
def _sum_inside(table: Floats, window: Integers, sums: Floats) -> float:
    """Fill `sums` with each channel's sum in the window, and return their total."""
    top, left, bottom, right = window[0], window[1], window[2], window[3]
    total = 0.0
    for index in range(len(sums)):
        lower = table[bottom, right, index] - table[bottom, left, index]
        sums[index] = lower - table[top, right, index] + table[top, left, index]
        total += sums[index]
    return total


@kernel
def _salient_mass(mass: Floats, density: Floats, windows: Integers) -> Floats:
    score = np.zeros(len(windows))
    masses, salient = np.empty(3, np.float32), np.empty(3, np.float32)
    for index, window in enumerate(windows):
        _sum_inside(mass, window, masses)
        _sum_inside(density, window, salient)
        area = (window[2] - window[0]) * (window[3] - window[1])
        for channel in range(3):
            score[index] += masses[channel] * salient[channel] / area
    return score


@kernel
def _ring_contrast(table: Floats, windows: Integers, outer: Integers) -> Floats:
    contrast = np.zeros(len(windows))
    inside, both = np.empty_like(table[0, 0]), np.empty_like(table[0, 0])
    for index in range(len(windows)):
        area = _sum_inside(table, windows[index], inside)
        ring = _sum_inside(table, outer[index], both) - area
        if ring > 0:
            for colour in range(len(both)):
                if both[colour] > 0:
                    p, q = inside[colour] / area, (both[colour] - inside[colour]) / ring
                    contrast[index] += (p - q) ** 2 / (p + q)
    return contrast


@kernel
def _unstraddled(table: Floats, windows: Integers) -> Floats:
    score = np.ones(len(windows))
    sizes, inside = table[-1, -1], np.empty_like(table[0, 0])
    for index in range(len(windows)):
        area = _sum_inside(table, windows[index], inside)
        straddling = 0.0
        for superpixel in range(len(sizes)):
            straddling += min(inside[superpixel], sizes[superpixel] - inside[superpixel])
        score[index] -= straddling / area
    return score
