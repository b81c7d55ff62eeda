"""Two-label graph cuts on the pixel grid, with eight neighbours (Boykov and Jolly, 2001)."""

import math

import numpy as np

from coseg.core.arrays import Array, Floats, Integers, Mask
from coseg.vision.kernel import kernel
from coseg.vision.maxflow import minimum_cut

# (down, right) to each of the four neighbours that come later in reading order.
STEPS = ((0, 1), (1, 0), (1, 1), (1, -1))
# Capacities are whole multiples of 1 / RESOLUTION, so that the cut is exact and repeatable.
RESOLUTION = 256
STRONGEST = 1e6


def contrast_links(image: Array, *, floor: float = 0.0, scale: float | None = None) -> Floats:
    """The cost of parting each pixel from its neighbours: low across an edge.

    The cost is ``(exp(-d^2 / scale) + floor) / distance`` for a colour difference ``d``.

    Parameters
    ----------
    image : (height, width, channels) array, in any colour space
    floor
        The cost across the strongest edge. Raising it shortens outlines.
    scale
        By default twice the image's mean ``d^2``, as in GrabCut.

    Returns
    -------
    (4, height, width) float32, one plane for each of `STEPS`.
    """
    links = _squared_differences(image)
    if scale is None:
        scale = 2 * float(links.mean()) + 1e-6
    links *= -1 / scale
    # The clip keeps exp away from subnormal numbers, which are slow.
    np.exp(np.maximum(links, -30, out=links), out=links)
    links += floor
    links[2:] *= 1 / math.sqrt(2)
    return links


def cut(preference: Floats, links: Floats, smoothness: float) -> Mask:
    """The mask that maximises its summed preference, less the cost of its outline.

    Parameters
    ----------
    preference : (height, width) floats
        Positive for the object, negative for the background. An infinite value fixes the pixel and
        keeps it out of the graph, so a cut that is free only in a band costs only that band.
    links : (4, height, width) floats
        From `contrast_links`.
    smoothness
        The weight of the links.
    """
    preference = np.ascontiguousarray(preference, np.float32)
    mask = preference > 0
    free = np.isfinite(preference)
    mask[free] = minimum_cut(*_graph(preference, free, links, float(smoothness)))
    return mask


@kernel
def _squared_differences(image: Array) -> Floats:
    height, width, channels = image.shape
    squares = np.zeros((4, height, width), np.float32)
    for step in range(4):
        down, right = STEPS[step]
        for row in range(height - down):
            for column in range(max(0, -right), width - max(0, right)):
                total = np.float32(0)
                for channel in range(channels):
                    here = np.float32(image[row, column, channel])
                    difference = here - np.float32(image[row + down, column + right, channel])
                    total += difference * difference
                squares[step, row, column] = total
    return squares


@kernel
def _graph(
    preference: Floats, free: Mask, links: Floats, smoothness: float
) -> tuple[Integers, Integers, Integers]:
    """The graph of the free pixels. A link to a fixed pixel becomes a terminal capacity."""
    height, width = free.shape
    node_of = np.empty((height, width), np.int32)
    nodes = 0
    for row in range(height):
        for column in range(width):
            node_of[row, column] = nodes
            nodes += free[row, column]

    heads = np.full((nodes, 8), -1, np.int32)
    capacity = np.zeros((nodes, 8), np.int32)
    terminal = np.empty(nodes, np.int32)
    for row in range(height):
        for column in range(width):
            if not free[row, column]:
                continue
            node = node_of[row, column]
            pull = int(max(-STRONGEST, min(STRONGEST, preference[row, column])) * RESOLUTION)
            for slot in range(8):
                step, backward = slot >> 1, slot & 1
                down, right = STEPS[step]
                y, x = (row - down, column - right) if backward else (row + down, column + right)
                if y < 0 or y >= height or x < 0 or x >= width:
                    continue
                link = links[step, y, x] if backward else links[step, row, column]
                cost = int(link * smoothness * RESOLUTION + 0.5)
                if free[y, x]:
                    heads[node, slot], capacity[node, slot] = node_of[y, x], cost
                else:
                    pull += cost if preference[y, x] > 0 else -cost
            terminal[node] = pull
    return heads, capacity, terminal
