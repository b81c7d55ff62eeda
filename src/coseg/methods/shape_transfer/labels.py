"""The update of the soft patch labels Z (equations 5 and 6), by conjugate gradients.

Z minimises ``alpha |Z - W Z|^2 + lambda |Z - Y|^2``, with one row for each patch. Dividing the
gradient by lambda and writing ``B = sqrt(alpha / lambda) (I - W)`` gives ``(B'B + I) Z = Y``.
Each column, a position within the patch, is a system of its own.
"""

from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from scipy import sparse

from coseg.core.arrays import Array, Floats, Integers
from coseg.vision.kernel import kernel

Sparse: TypeAlias = Any
"""A SciPy sparse array."""
Rows: TypeAlias = tuple[Integers, Integers, Floats]
"""A sparse matrix as compressed rows: starts, columns and values."""

# Labels run from 0 to 1, and a cut does not notice a root-mean-square error of this size.
TOLERANCE = 0.02
MOST_STEPS = 1000


@dataclass(frozen=True)
class LabelSystem:
    """``B'B + I``, held as B, its transpose and the reciprocal of its diagonal."""

    forward: Rows
    backward: Rows
    scaling: Floats

    @classmethod
    def of(cls, weights: Sparse, alpha: float, lambda_: float) -> Self:
        """The system for a square sparse array W."""
        b = (sparse.eye_array(weights.shape[0]) - weights) * np.sqrt(alpha / lambda_)
        diagonal = 1 + b.multiply(b).sum(axis=0)
        return cls(compressed_rows(b), compressed_rows(b.T), (1 / diagonal).astype(np.float32))

    def solve(
        self, labels: Array, start: Array, tolerance: float = TOLERANCE, steps: int = MOST_STEPS
    ) -> Floats:
        """Z for some columns of Y, from a first guess; both ``(patches, columns)``.

        No eigenvalue is below 1, so `tolerance`, the root mean square of the last residual,
        also bounds the error.
        """
        labels, soft = (np.array(array, np.float32, order="C") for array in (labels, start))
        _descend(self.forward, self.backward, self.scaling, labels, soft, tolerance, steps)
        return soft


def compressed_rows(matrix: Sparse) -> Rows:
    rows = sparse.csr_array(matrix, dtype=np.float32)
    return rows.indptr.astype(np.int64), rows.indices.astype(np.uint32), rows.data


@kernel
def _descend(
    forward: Rows,
    backward: Rows,
    scaling: Floats,
    residual: Floats,
    soft: Floats,
    tolerance: float,
    steps: int,
) -> None:
    """Conjugate gradients with a diagonal preconditioner, in place. `residual` comes in as Y."""
    direction, mapped = np.zeros_like(soft), np.zeros_like(soft)
    add_product(mapped, 1.0, forward, soft)
    add_product(residual, -1.0, backward, mapped)
    residual -= soft
    length, previous = np.float32(0), np.inf
    for step in range(steps + 1):
        error, progress = _advance(soft, residual, direction, length, scaling)
        if step == steps or error <= tolerance**2 * soft.size:
            break
        momentum, previous = np.float32(progress / previous), progress
        for row in range(len(soft)):
            scale = scaling[row]
            for k in range(soft.shape[1]):
                direction[row, k] = scale * residual[row, k] + momentum * direction[row, k]
        mapped[:] = 0
        add_product(mapped, 1.0, forward, direction)
        length = np.float32(progress / (_squares(mapped) + _squares(direction)))
        add_product(residual, -np.float64(length), backward, mapped)


@kernel
def _advance(
    soft: Floats, residual: Floats, direction: Floats, length: np.float32, scaling: Floats
) -> tuple[float, float]:
    """Take a step and its ``I`` term off the residual; return r'r, plain and scaled."""
    plain, scaled = np.zeros(soft.shape[1], np.float32), np.zeros(soft.shape[1], np.float32)
    for row in range(len(soft)):
        scale = scaling[row]
        for k in range(soft.shape[1]):
            step = length * direction[row, k]
            rest = residual[row, k] - step
            soft[row, k] += step
            residual[row, k] = rest
            plain[k] += rest * rest
            scaled[k] += scale * rest * rest
    return float(plain.sum()), float(scaled.sum())


@kernel
def _squares(values: Floats) -> float:
    sums = np.zeros(values.shape[1], np.float32)
    for row in range(len(values)):
        for k in range(len(sums)):
            sums[k] += values[row, k] * values[row, k]
    return float(sums.sum())


@kernel
def add_product(total: Floats, factor: float, matrix: Rows, dense: Array) -> None:
    """``total += factor * matrix @ dense``, four terms at a time."""
    starts, rows, values = matrix
    f = np.float32(factor)
    for row in range(len(total)):
        first, stop = starts[row], starts[row + 1]
        for n in range(first, stop - 3, 4):
            a, b, c, d = f * values[n], f * values[n + 1], f * values[n + 2], f * values[n + 3]
            p, q, r, s = rows[n], rows[n + 1], rows[n + 2], rows[n + 3]
            for k in range(dense.shape[1]):
                pair = a * dense[p, k] + b * dense[q, k]
                total[row, k] += pair + (c * dense[r, k] + d * dense[s, k])
        for n in range(stop - (stop - first) % 4, stop):
            a, p = f * values[n], rows[n]
            for k in range(dense.shape[1]):
                total[row, k] += a * dense[p, k]
