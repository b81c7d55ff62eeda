"""Closed-form matting, solved only where alpha is unknown.

Levin, Lischinski and Weiss, "A Closed-Form Solution to Natural Image Matting", TPAMI 2008. Within
each 3x3 window, alpha is taken to be a linear function of colour.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import cg

from coseg.core.arrays import Array, Floats, Integers, Mask, Picture
from coseg.vision.kernel import kernel

RIDGE = 2.0  # Levin's epsilon, for colours from 0 to 255. With less, alpha follows JPEG's blocks.
_SLOPE_RIDGE = 200.0
_TOLERANCE = 1e-4
_MAX_STEPS = 200


def solve_alpha(picture: Picture, prior: Floats, unknown: Mask, weights: Floats) -> Floats:
    """Minimise ``a' L a + sum(weights * (a - prior)**2)``, where L is the matting Laplacian.

    Parameters
    ----------
    prior
        float32 ``(height, width)``. Outside `unknown`, it is the answer.
    weights
        Positive, one for each unknown pixel in row-major order.
    """
    count = len(weights)
    numbers = np.full(unknown.shape, -1, np.int32)
    numbers[unknown] = np.arange(count)
    values, columns, pull = _laplacian(picture, prior, numbers, count)
    columns[:, 12] = np.arange(count)
    starts = np.arange(0, values.size + 1, values.shape[1], dtype=np.int32)
    system = csr_array((values.ravel(), columns.ravel(), starts), shape=(count, count))
    system.data[12::25] += weights
    start = prior[unknown]
    solution, _ = cg(
        system,
        pull + weights * start,
        x0=start,
        rtol=0,
        atol=_TOLERANCE * count**0.5,
        maxiter=_MAX_STEPS,
        M=diags_array(1 / system.data[12::25]),
    )
    alpha = prior.copy()
    alpha[unknown] = solution
    return alpha


@kernel
def colour_slopes(picture: Picture, alpha: Floats, where: Mask) -> Floats:
    """How alpha changes with each channel around the pixels `where`: ``(height, width, 3)``."""
    height, width = alpha.shape
    slopes = np.zeros((height, width, 3), np.float32)
    centred, solved = np.empty((25, 3)), np.empty((25, 3))
    for y in range(2, height - 2):
        for x in range(2, width - 2):
            if where[y, x]:
                _regress(picture, y - 2, x - 2, 5, _SLOPE_RIDGE, centred, solved)
                for i in range(25):
                    for c in range(3):
                        slopes[y, x, c] += solved[i, c] * alpha[y - 2 + i // 5, x - 2 + i % 5]
    return slopes


@kernel
def _laplacian(
    picture: Picture, prior: Floats, numbers: Integers, count: int
) -> tuple[Floats, Integers, Floats]:
    """Each unknown pixel's row of L over its 5x5 neighbours, and the pull of the known ones."""
    values, pull = np.zeros((count, 25), np.float32), np.zeros(count, np.float32)
    columns = np.zeros((count, 25), np.int32)
    centred, solved, window = np.empty((9, 3)), np.empty((9, 3)), np.empty(9, np.int32)
    for y in range(numbers.shape[0] - 2):
        for x in range(numbers.shape[1] - 2):
            highest = -1
            for i in range(9):
                window[i] = numbers[y + i // 3, x + i % 3]
                highest = max(highest, window[i])
            if highest < 0:
                continue
            _regress(picture, y, x, 3, RIDGE, centred, solved)
            for i in range(9):
                for j in range(9 if window[i] >= 0 else 0):
                    entry = (i == j) - 1 / 9
                    for c in range(3):
                        entry -= solved[i, c] * centred[j, c]
                    if window[j] < 0:
                        pull[window[i]] -= entry * prior[y + j // 3, x + j % 3]
                    else:
                        slot = 12 + 5 * (j // 3 - i // 3) + j % 3 - i % 3
                        values[window[i], slot] += entry
                        columns[window[i], slot] = window[j]
    return values, columns, pull


@kernel
def _regress(
    picture: Picture, top: int, left: int, side: int, ridge: float, centred: Array, solved: Array
) -> None:
    """Fill `centred` with X, a window's centred colours, and `solved` with X / (X'X + ridge)."""
    count = side * side
    for c in range(3):
        total = 0.0
        for y in range(side):
            for x in range(side):
                centred[y * side + x, c] = picture[top + y, left + x, c]
                total += picture[top + y, left + x, c]
        for i in range(count):
            centred[i, c] -= total / count
    rr, gg, bb, rg, rb, gb = ridge, ridge, ridge, 0.0, 0.0, 0.0
    for i in range(count):
        r, g, b = centred[i, 0], centred[i, 1], centred[i, 2]
        rr, gg, bb = rr + r * r, gg + g * g, bb + b * b
        rg, rb, gb = rg + r * g, rb + r * b, gb + g * b
    # The cofactors of the symmetric matrix give its inverse.
    c00, c01, c02 = gg * bb - gb * gb, rb * gb - rg * bb, rg * gb - rb * gg
    c11, c12, c22 = rr * bb - rb * rb, rg * rb - rr * gb, rr * gg - rg * rg
    scale = 1 / (rr * c00 + rg * c01 + rb * c02)
    for i in range(count):
        r, g, b = centred[i, 0] * scale, centred[i, 1] * scale, centred[i, 2] * scale
        solved[i, 0] = c00 * r + c01 * g + c02 * b
        solved[i, 1] = c01 * r + c11 * g + c12 * b
        solved[i, 2] = c02 * r + c12 * g + c22 * b
