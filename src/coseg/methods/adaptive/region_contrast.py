"""Region-contrast saliency (Cheng, Mitra, Huang, Torr and Hu, 2015)."""

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from coseg.core.arrays import Array, Floats, Integers, Mask, Picture
from coseg.methods.adaptive.superpixels import graph_superpixels
from coseg.vision.contrast import stretched
from coseg.vision.histograms import colour_bins, normalised, tally

LEVELS = 12
COVERED = 0.95
FRAME = 0.02


def region_contrast(picture: Picture) -> Floats:
    """How much each region's colours differ from those of the large regions near it.

    Regions near the centre count for more, and regions that run along the frame for nothing.

    Returns
    -------
    (height, width) float32 from 0 to 1; all 0 where nothing stands out.
    """
    lab = cv2.cvtColor(picture * np.float32(1 / 255), cv2.COLOR_RGB2Lab)
    colours, palette = _common_colours(picture, lab)
    regions = graph_superpixels(lab, scale=50, smallest=max(1, colours.size // 600))
    counts = tally(regions, colours, (regions.max() + 1, len(palette)))
    sizes, histograms = counts.sum(axis=1), normalised(counts)
    colour_distance = cdist(palette, palette)

    points = (np.indices(regions.shape).transpose(1, 2, 0) + 0.5) / regions.shape
    centres = _means(regions, points)
    nearness = np.exp(-cdist(centres, centres, "sqeuclidean") / 0.4)
    np.fill_diagonal(nearness, 0)
    contrast = (histograms @ colour_distance @ histograms.T * nearness) @ sizes
    centrality = np.exp(-9 * (_means(regions, np.abs(points - 0.5)) ** 2).sum(axis=1))
    border = _border_regions(regions, _means(regions, np.abs(points - centres[regions])))
    saliency = stretched(contrast * centrality) * ~border

    by_colour = _smoothed(saliency @ counts, counts.sum(axis=0), colour_distance)
    saliency = stretched(histograms @ by_colour) * ~border
    framed = saliency[regions] * ~np.logical_or(*_strips(regions.shape))
    return stretched(cv2.GaussianBlur(framed, (3, 3), 0)).astype(np.float32)


def _common_colours(picture: Picture, lab: Array) -> tuple[Integers, Floats]:
    """Each pixel's index in a palette of the commonest colours, and that palette in Lab."""
    bins = colour_bins(picture, (LEVELS,) * 3)
    counts, means = np.bincount(bins.ravel()), _means(bins, lab)
    order = np.argsort(-counts, kind="stable")
    kept = order[: np.searchsorted(counts[order].cumsum(), COVERED * bins.size) + 1]
    # A small object on a plain ground would otherwise fall in the rare 5% and vanish.
    kept = order[: max(len(kept), min(10, np.count_nonzero(counts)))]
    colours = cdist(means, means[kept]).argmin(axis=1)[bins]
    return colours, _means(colours, lab)


def _smoothed(mass: Floats, counts: Floats, distance: Floats) -> Floats:
    """Each colour's mean saliency, pooled with the nearest tenth of the palette."""
    nearest = np.argsort(distance, axis=1, kind="stable")[:, : max(2, len(distance) // 10)]
    near = np.take_along_axis(distance, nearest, axis=1)
    weights = near.sum(axis=1, keepdims=True) - near + 1e-9
    return np.asarray(
        (weights * mass[nearest]).sum(axis=1) / (weights * counts[nearest]).sum(axis=1)
    )


def _strips(size: tuple[int, ...]) -> tuple[Mask, Mask]:
    """The frame's top and bottom strips, and its left and right ones."""
    rows, columns = np.ones(size, bool), np.ones(size, bool)
    depth, breadth = (max(1, round(FRAME * side)) for side in size)
    rows[depth:-depth] = columns[:, breadth:-breadth] = False
    return rows, columns


def _border_regions(regions: Integers, spread: Floats) -> Mask:
    """Regions that fill a good part of the frame's strips along their own extent."""
    share = np.zeros(len(spread))
    for strips, along in zip(_strips(regions.shape), (spread[:, 1], spread[:, 0]), strict=True):
        # A region with mean deviation d is about 4d long, and one strip is half of the two.
        room = 4 * along * strips.sum() / 2
        share += np.bincount(regions[strips], minlength=len(spread)) / np.maximum(room, 1)
    return share > 0.4


def _means(labels: Integers, values: Array) -> Floats:
    """The mean of `values`, ``(height, width, channels)``, under each label."""
    flat = labels.ravel()
    sums = [np.bincount(flat, values[..., index].ravel()) for index in range(values.shape[2])]
    return np.stack(sums, axis=1) / np.maximum(np.bincount(flat), 1)[:, None]
