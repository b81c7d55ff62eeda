"""Loopy min-sum belief propagation over shifts (Felzenszwalb and Huttenlocher, 2006)."""

import numpy as np

from coseg.core.arrays import Floats, Integers
from coseg.vision.kernel import kernel


def best_shifts(costs: Floats, edges: Integers, slope: float, cap: float, rounds: int) -> Integers:
    """Give each node the shift that about minimises all costs; exactly so on a tree.

    Two joined nodes with shifts ``s`` and ``t`` pay ``min(slope * |s - t|_1, cap)``.

    Parameters
    ----------
    costs : (nodes, rows, columns) float32
        Each node's own cost for each shift.
    edges : (edges, 2) integers
        A round sends messages from second to first node down this list, then back up it.
    rounds
        The most rounds. They end once one changes no node's shift.

    Returns
    -------
    (nodes, 2) integers: the row and column in `costs`.
    """
    nodes, rows, columns = costs.shape
    beliefs = costs.reshape(nodes, -1).copy()
    messages = np.zeros((len(edges), 2, rows * columns), np.float32)  # To each end of each edge.
    grid = np.empty((rows, columns), np.float32)
    labels = np.full(nodes, -1)
    for _ in range(rounds):
        _send(beliefs, messages, edges, grid, np.float32(slope), np.float32(cap))
        previous, labels = labels, np.argmin(beliefs, axis=1)
        if np.array_equal(previous, labels):
            break
    return np.stack((labels // columns, labels % columns), axis=1)


@kernel
def _send(
    beliefs: Floats,
    messages: Floats,
    edges: Integers,
    grid: Floats,
    slope: np.float32,
    cap: np.float32,
) -> None:
    """One round of messages, each of which is worked out in `grid`."""
    message = grid.reshape(-1)
    for turn in range(2 * len(edges)):
        end = turn // len(edges)
        edge = 2 * len(edges) - 1 - turn if end else turn
        sender, receiver = beliefs[edges[edge, 1 - end]], beliefs[edges[edge, end]]
        sent, received = messages[edge, end], messages[edge, 1 - end]
        for label in range(len(message)):
            message[label] = sender[label] - received[label]
        least = _spread(grid, slope)
        for label in range(len(message)):
            value = min(message[label] - least, cap)
            receiver[label] += value - sent[label]
            sent[label] = value


@kernel
def _spread(grid: Floats, slope: np.float32) -> np.float32:
    """The L1 distance transform, in place; returns the least value.

    Inner loops run across the direction of travel, so that no step waits for the one before.
    """
    rows, columns = grid.shape
    for step, first, stop in ((1, 1, columns), (-1, columns - 2, -1)):
        for column in range(first, stop, step):
            behind, line = grid[:, column - step], grid[:, column]
            for row in range(rows):
                line[row] = min(line[row], behind[row] + slope)
    least = grid[0].copy()
    for step, first, stop in ((1, 1, rows), (-1, rows - 2, -1)):
        for row in range(first, stop, step):
            above, here = grid[row - step], grid[row]
            for column in range(columns):
                here[column] = min(here[column], above[column] + slope)
                least[column] = min(least[column], here[column])
    return np.float32(least.min())
