"""Nested regions from an ultrametric contour map (Arbelaez, Maire, Fowlkes and Malik, 2011)."""

import math
from collections.abc import Sequence

import cv2
import higra
import numpy as np

from coseg.core.arrays import Floats, Integers, Picture
from coseg.vision.kernel import kernel

# (down, right) across a boundary at each of four orientations, 45 degrees apart.
ACROSS = ((0, 1), (1, 1), (1, 0), (1, -1))
RADII = (2, 4, 8)
# For L, a, b and texture: the lowest bin's centre, the bins' width, their number, the cue's weight.
CUES = ((0, 14.3, 8, 0.3), (-48, 12, 11, 0.3), (-48, 12, 11, 0.3), (0, 0.8, 5, 0.1))


def nested_regions(picture: Picture, thresholds: Sequence[float]) -> Integers:
    """Cut the picture's contour hierarchy at each threshold.

    An oriented watershed of `boundary_strength` gives the finest regions. They merge across the
    boundary of lowest mean strength, for as long as that is at most the threshold.

    Parameters
    ----------
    picture : (height, width, 3) uint8, at least 2 by 2
    thresholds
        From 0 to 1, on a scale that is the same for all pictures.

    Returns
    -------
    (len(thresholds), height, width) labels, counted from 0 in each plane.
    """
    oriented = boundary_strength(picture)
    size = picture.shape[:2]
    grid = higra.get_4_adjacency_graph(size)
    strength = higra.weight_graph(grid, oriented.max(axis=0), higra.WeightFunction.mean)
    basins = higra.make_region_adjacency_graph_from_labelisation(
        grid, higra.labelisation_watershed(grid, strength)
    )
    if basins.num_edges() == 0:
        return np.zeros((len(thresholds), *size), np.int32)
    arc_strength, arc_length = _arcs(oriented, grid.edge_list(), basins.edge_map)
    tree, levels = higra.binary_partition_tree_average_linkage(basins, arc_strength, arc_length)
    cuts = [
        higra.labelisation_horizontal_cut_from_threshold(tree, levels, threshold)
        for threshold in thresholds
    ]
    labels = np.stack([np.unique(cut, return_inverse=True)[1] for cut in cuts]).astype(np.int32)
    return labels[:, basins.vertex_map.reshape(size)]


def boundary_strength(picture: Picture) -> Floats:
    """How much the two sides of each pixel differ in brightness, colour and texture.

    This is the local part of gPb: the chi-square distance between the histograms of the two
    sides, averaged over `RADII`. The sides are squares, which box filters sum in constant time.

    Returns
    -------
    (4, height, width) float32 from 0 to 1, one plane for each of `ACROSS`.
    """
    lab = cv2.cvtColor(picture * np.float32(1 / 255), cv2.COLOR_RGB2Lab)
    lightness, red, yellow = cv2.split(lab)
    detail = np.abs(lightness - cv2.GaussianBlur(lightness, (0, 0), 1))
    channels = (lightness, red, yellow, np.log1p(2 * cv2.medianBlur(detail, 5)))

    margin = max(RADII)
    strength = np.zeros((4, *lightness.shape), np.float32)
    for channel, (lowest, width, count, weight) in zip(channels, CUES, strict=True):
        position = np.pad(np.clip((channel - lowest) / width, 0, count - 1), margin, "reflect")
        for index in range(int(position.min()), math.ceil(position.max()) + 1):
            share = np.maximum(1 - np.abs(position - index), 0)
            for radius in RADII:
                side = cv2.blur(share, (radius + 1, radius + 1))
                _add_contrast(strength, side, radius // 2, np.float32(weight / 2 / len(RADII)))
    return strength


@kernel
def _add_contrast(strength: Floats, side: Floats, offset: int, weight: np.float32) -> None:
    _, height, width = strength.shape
    margin = (side.shape[0] - height) // 2
    for orientation in range(4):
        down, right = ACROSS[orientation][0] * offset, ACROSS[orientation][1] * offset
        for row in range(height):
            before = side[margin + row - down, margin - right :]
            after = side[margin + row + down, margin + right :]
            total = strength[orientation, row]
            for column in range(width):
                p, q = before[column], after[column]
                total[column] += weight * (p - q) * (p - q) / (p + q + np.float32(1e-4))


def _arcs(
    oriented: Floats, edges: tuple[Integers, Integers], arc_of_edge: Integers
) -> tuple[Floats, Floats]:
    """The mean strength of each arc between two basins, at its own orientation, and its length."""
    on_arc = arc_of_edge >= 0
    first, second, arc = edges[0][on_arc], edges[1][on_arc], arc_of_edge[on_arc]
    length = np.bincount(arc).astype(np.float64)
    width = oriented.shape[2]
    # Squaring a complex number doubles its angle, so the squares of an arc's points about their
    # mean add up along its main axis. The edges' own directions settle arcs of a single point.
    points = (first % width + second % width + 1j * (first // width + second // width)) / 2
    centres = (np.bincount(arc, points.real) + 1j * np.bincount(arc, points.imag)) / length
    squares = (points - centres[arc]) ** 2 + np.where(second - first == 1, -0.1, 0.1)
    normal = np.arctan2(-np.bincount(arc, squares.imag), -np.bincount(arc, squares.real)) / 2
    orientation = (np.rint(normal / (np.pi / 4)).astype(int) % 4)[arc]
    planes = oriented.reshape(4, -1)
    response = (planes[orientation, first] + planes[orientation, second]) / 2
    return np.bincount(arc, response) / length, length
