"""The weights of locally linear embedding (Roweis and Saul, 2000), kept on the simplex."""

import numpy as np

from coseg.core.arrays import Array, Floats, Integers
from coseg.vision.kernel import kernel

RIDGE = 1e-3
"""As a share of the mean squared distance to the neighbours. Equal neighbours share a weight."""


@kernel
def convex_weights(points: Array, pool: Array, neighbours: Integers) -> Floats:
    """Express each point as nearly as possible as a convex mixture of its neighbours.

    Parameters
    ----------
    points : (points, length) array
    pool : (candidates, length) array
    neighbours : (points, k) integers
        Rows of `pool`.

    Returns
    -------
    (points, k) float32
        Each row is non-negative, sums to 1 and is mostly zeros.
    """
    count, length = neighbours.shape[1], points.shape[1]
    weights = np.empty(neighbours.shape, np.float32)
    offsets = np.empty((count, length), np.float32)
    for point in range(len(points)):
        for k in range(count):
            here, there = points[point], pool[neighbours[point, k]]
            for index in range(length):
                offsets[k, index] = np.float32(there[index]) - np.float32(here[index])
        # Where w sums to 1, |x - sum_j w_j x_j|^2 = w'Gw for the Gram matrix G of x_j - x.
        gram = offsets @ offsets.T
        ridge = RIDGE * np.trace(gram) / count + 1e-6
        for k in range(count):
            gram[k, k] += ridge
        for k, weight in enumerate(simplex_minimum(gram)):
            weights[point, k] = weight
    return weights


@kernel
def simplex_minimum(gram: Floats) -> Floats:
    """The w >= 0 with sum 1 that minimises w'Gw, for a positive definite G.

    It is a multiple of the u >= 0 that minimises u'Gu / 2 - sum(u), as their optimality conditions
    show. Lawson and Hanson's active-set method finds that u exactly.
    """
    count = len(gram)
    u, trial, slopes = np.zeros(count), np.empty(count), np.empty(count)
    factor = np.empty((count, count))
    active = np.empty(count, np.int64)
    active[0], size, factored = np.argmin(np.diag(gram)), 1, 0
    for _ in range(10 * count):
        _solve_active(gram, active, size, factored, factor, trial)
        # Walk towards the trial point as far as u stays non-negative.
        share, leaving = 1.0, -1
        for i in range(size):
            if trial[i] < 0 and u[active[i]] / (u[active[i]] - trial[i]) <= share:
                share, leaving = u[active[i]] / (u[active[i]] - trial[i]), i
        for i in range(size):
            u[active[i]] = max(0.0, u[active[i]] + share * (trial[i] - u[active[i]]))
        if leaving >= 0:
            u[active[leaving]] = 0
            active[leaving], size, factored = active[size - 1], size - 1, leaving
            continue

        slopes[:] = -1
        for i in range(size):
            row, weight = gram[active[i]], u[active[i]]
            for k in range(count):
                slopes[k] += weight * row[k]
        for i in range(size):
            slopes[active[i]] = 0  # Exactly, so that rounding cannot admit a member twice.
        steepest = np.argmin(slopes)
        if not slopes[steepest] < -1e-6:
            break
        active[size], size, factored = steepest, size + 1, size
    weights: Floats = u / u.sum()
    return weights


@kernel
def _solve_active(
    gram: Floats, active: Integers, size: int, factored: int, factor: Floats, solution: Floats
) -> None:
    """Solve G u = 1 on the active set, extending a Cholesky factor that has `factored` rows."""
    for i in range(factored, size):
        for j in range(i + 1):
            rest = np.float64(gram[active[i], active[j]])
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            # The diagonal holds reciprocals.
            factor[i, j] = rest * factor[j, j] if j < i else 1 / np.sqrt(rest)
    for i in range(size):
        rest = np.float64(1)
        for k in range(i):
            rest -= factor[i, k] * solution[k]
        solution[i] = rest * factor[i, i]
    for i in range(size - 1, -1, -1):
        solution[i] *= factor[i, i]
        for k in range(i):
            solution[k] -= factor[i, k] * solution[i]
