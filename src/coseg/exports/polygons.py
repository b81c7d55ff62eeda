"""Masks as polygons, for formats that have no notion of a hole. Points are ``(x, y)``."""

from collections import defaultdict

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import Delaunay

from coseg.core.arrays import Array, Mask

_LOST_TO_SIMPLIFYING = 0.005  # As a share of a mask's area.


def corner_polygons(mask: Mask) -> list[Array]:
    """One exact polygon along the corners of pixels for each region, with its holes cut in."""
    # OpenCV traces the centres of pixels. At twice the size, each centre lies next to one corner.
    doubled = mask.repeat(2, axis=1).repeat(2, axis=0)

    def corners(ring: Array) -> Array:
        points: Array = (ring + 1) // 2
        return points.compress((points != np.roll(points, 1, axis=0)).any(axis=1), axis=0)

    return [_join([corners(ring) for ring in rings]) for rings in _trace(doubled)]


def centre_polygon(mask: Mask) -> Array:
    """One polygon that matches a mask closely, for readers that fill the pixels on an outline too.

    Such readers also draw the cut between two regions, as a line of one pixel.
    """
    regions, area = _trace(mask), np.count_nonzero(mask)
    perimeter = sum(cv2.arcLength(ring, closed=True) for rings in regions for ring in rings)
    slack = _LOST_TO_SIMPLIFYING * area / max(perimeter, 1)

    def simplified(ring: Array) -> Array:
        points = cv2.approxPolyDP(ring, slack, closed=True)[:, 0]
        return np.resize(points, (max(len(points), 3), 2))

    return _join([_join([simplified(ring) for ring in rings]) for rings in regions])


def _trace(mask: Mask) -> list[list[Array]]:
    """For each region, its outline and those of its holes."""
    rings, tree = cv2.findContours(mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    regions: defaultdict[int, list[Array]] = defaultdict(list)
    for index, (ring, parent) in enumerate(zip(rings, tree[0, :, 3], strict=True)):
        regions[index if parent < 0 else parent].append(ring[:, 0])
    return list(regions.values())


def _join(rings: list[Array]) -> Array:
    """Link rings by cuts of no width, walked there and back and as short as can be."""
    if len(rings) == 1:
        return rings[0]
    points = np.concatenate(rings)
    sizes = np.array([len(ring) for ring in rings])
    starts = sizes.cumsum() - sizes
    following = np.arange(1, len(points) + 1)
    following[starts + sizes - 1] = starts
    stops, successors = list(range(len(points))), following.tolist()
    ring_of, linked = np.repeat(np.arange(len(rings)), sizes), DisjointSet(range(len(rings)))
    for one, other in _possible_cuts(points, ring_of):  # Kruskal's spanning tree.
        if linked.merge(ring_of[one], ring_of[other]):
            # Each end gets a second stop, from which the walk carries on when it has crossed over.
            stops += [one, other]
            successors += [successors[one], successors[other]]
            successors[one], successors[other] = len(stops) - 1, len(stops) - 2

    walk = [0]
    while successors[walk[-1]] != 0:
        walk.append(successors[walk[-1]])
    joined: Array = points[stops][walk]
    return joined


def _possible_cuts(points: Array, ring_of: Array) -> list[list[int]]:
    """Delaunay's edges between rings, those that cross the fewest pixels first."""
    triangles = Delaunay(points, qhull_options="QJ").simplices  # QJ copes with points in a line.
    edges = np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=-1).reshape(-1, 2)
    edges = edges[ring_of[edges[:, 0]] != ring_of[edges[:, 1]]]
    lengths = np.abs(points[edges[:, 0]] - points[edges[:, 1]]).max(axis=1) - 1
    return list(edges[np.argsort(lengths, kind="stable")].tolist())
