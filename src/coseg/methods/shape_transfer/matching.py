"""Dense matches between two pictures by a deformable spatial pyramid (Kim et al., CVPR 2013)."""

import numpy as np

from coseg.core.arrays import Array, Floats, Integers
from coseg.methods.shape_transfer.belief import best_shifts
from coseg.vision.kernel import kernel
from coseg.vision.sift import LENGTH

SIDE = 4
"""Leaves along each side. The pyramid's nodes are the picture, its quarters and these leaves."""
# The price of disagreement, a pixel and at most, where a poor match costs 1.
SLOPE, CAP = 0.005, 0.25
ROUNDS = 50
REACH = 20
"""How far a point may stray from its leaf's shift, in pixels."""
# A leaf is judged by every second descriptor each way; at the usual sizes these still overlap.
THINNING = 2


def _pyramid_edges() -> Integers:
    """Leaves first, so that one round carries news up to the root and down again."""
    root, quarters, leaves = np.zeros((1, 1), int), *np.split(np.arange(1, 21), [4])
    quarters, leaves = quarters.reshape(2, 2), leaves.reshape(SIDE, SIDE)
    pairs = []
    for parents, level in ((quarters, leaves), (root, quarters)):
        pairs += [(level[:, :-1], level[:, 1:]), (level[:-1], level[1:])]
        pairs += [(parents.repeat(2, 0).repeat(2, 1), level)]
    return np.concatenate([np.column_stack([a.ravel(), b.ravel()])[::-1] for a, b in pairs])


EDGES = _pyramid_edges()


def match(source: Array, target: Array, step: int) -> Integers:
    """Find, for each descriptor of `source`, the one of `target` that shows the same thing.

    Belief propagation gives each node of the pyramid a shift of up to half the target's size,
    counted from where the two centres meet. Each point then takes its best match near its leaf's.

    Parameters
    ----------
    source, target : (rows, columns, 128) uint8
        From `dense_sift`. Their sizes may differ.
    step
        The distance between descriptors, in pixels.

    Returns
    -------
    (rows, columns) int32, the size of `source`: flat indices into the grid of `target`.
    """
    poor = _typical_distance(source.reshape(-1, LENGTH), target.reshape(-1, LENGTH))
    leaves = _leaf_costs(source, target, poor)
    size = leaves.shape[2:]
    quarters = leaves.reshape(2, 2, 2, 2, *size).sum(axis=(1, 3))
    levels = (quarters.sum(axis=(0, 1)), quarters, leaves)
    costs = np.concatenate([level.reshape(-1, *size) / level.mean() for level in levels])
    # Ties, as between flat pictures, go to no shift.
    costs[0, size[0] // 2, size[1] // 2] -= 1e-3
    centres = best_shifts(costs, EDGES, SLOPE * step, CAP, ROUNDS)[-SIDE * SIDE :]
    return _refine(source, target, centres, max(1, REACH // step), SLOPE * step * poor)


@kernel
def _distance(first: Array, i: int, second: Array, j: int) -> int:
    """L1. The narrow types let the compiler use the instruction that sums byte differences."""
    total = np.int32(0)
    for k in range(LENGTH):
        difference = np.int32(np.int32(first[i, k]) - np.int32(second[j, k]))
        total = np.int32(total + np.int32(abs(difference)))
    return int(total)


@kernel
def _typical_distance(sources: Array, targets: Array) -> int:
    """The mean distance between unrelated descriptors; at least 1."""
    total = 0
    for i in range(len(sources)):
        total += _distance(sources, i, targets, i * 7919 % len(targets))
    return total // len(sources) + 1


def _leaf_costs(source: Array, target: Array, poor: int) -> Floats:
    """Each leaf's summed distances, capped at `poor`, with the source's centre at each place."""
    costs = np.zeros((SIDE, SIDE, *target.shape[:2]), np.int32)
    points = np.zeros((SIDE, SIDE), np.int64)
    _add_gains(source, target, poor, costs, points)
    # A point that lands outside the target counts as a poor match. The 1 keeps means positive.
    return (costs + (points[:, :, None, None] * poor + 1)).astype(np.float32)


@kernel
def _add_gains(source: Array, target: Array, poor: int, costs: Integers, points: Integers) -> None:
    """Take what each match is better than `poor` off its leaf's `costs`, and count the points."""
    (rows, columns), (height, width) = source.shape[:2], target.shape[:2]
    sources, targets = source.reshape(-1, LENGTH), target.reshape(-1, LENGTH)
    for row in range(0, rows, THINNING):
        for column in range(0, columns, THINNING):
            i, j = row * SIDE // rows, column * SIDE // columns
            points[i, j] += 1
            down, right = row - rows // 2, column - columns // 2
            first, stop = max(0, -right), min(width, width - right)
            for y in range(max(0, -down), min(height, height - down)):
                line = costs[i, j, y, first:stop]
                candidates = targets[(y + down) * width + right + first :]
                for x in range(stop - first):
                    distance = _distance(sources, row * columns + column, candidates, x)
                    line[x] += min(distance - poor, 0)


@kernel
def _refine(source: Array, target: Array, centres: Integers, reach: int, slope: float) -> Integers:
    (rows, columns), (height, width) = source.shape[:2], target.shape[:2]
    sources, targets = source.reshape(-1, LENGTH), target.reshape(-1, LENGTH)
    matches = np.empty((rows, columns), np.int32)
    for row in range(rows):
        for column in range(columns):
            leaf = row * SIDE // rows * SIDE + column * SIDE // columns
            middle_y = min(max(centres[leaf, 0] + row - rows // 2, 0), height - 1)
            middle_x = min(max(centres[leaf, 1] + column - columns // 2, 0), width - 1)
            least, best = np.inf, 0
            for y in range(max(0, middle_y - reach), min(height, middle_y + reach + 1)):
                for x in range(max(0, middle_x - reach), min(width, middle_x + reach + 1)):
                    cost = slope * (abs(y - middle_y) + abs(x - middle_x))
                    cost += _distance(sources, row * columns + column, targets, y * width + x)
                    if cost < least:
                        least, best = cost, y * width + x
            matches[row, column] = best
    return matches
