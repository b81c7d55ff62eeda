"""Algorithm 1: the features' weights, and the confidence of each initial segment."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from coseg.arrays import Floats

ROUNDS = 50


def learn_weights(evidence: Floats, *, sparsity: float, ridge: float) -> tuple[Floats, Floats]:
    """Alternate between the segments' confidences z and the weights that minimise

        sum over i != j of min(z_i, z_j)^2 (evidence_ij . weights - 1)^2 + sparsity |weights|_1

    among weights that are not negative.

    Parameters
    ----------
    evidence : (segments, segments, features) floats
        How far each feature says that segment i shows what segment j shows.
    sparsity
        The paper's gamma.
    ridge
        Adds a squared penalty, as a multiple of a typical feature's squared evidence. Raising it
        shares the weight among features that say the same.

    Returns
    -------
    weights : (features,) floats that sum to 1; equal where no feature has any evidence
    confidences : (segments,) floats from 0 to 1, relative to the best
    """
    pairs = ~np.eye(len(evidence), dtype=bool)
    evidence = evidence * pairs[..., None].astype(float)
    weights = np.full(evidence.shape[2], 1 / evidence.shape[2])
    for _ in range(ROUNDS):
        confidences = relative((evidence @ weights).sum(axis=1))
        trust = np.minimum.outer(confidences, confidences)[pairs]
        found = sparse_least_squares(evidence[pairs] * trust[:, None], trust, sparsity, ridge)
        if not found.any():
            break
        weights = found / found.sum()
    return weights, relative((evidence @ weights).sum(axis=1))


def relative(support: Floats) -> Floats:
    """Each value's share of the largest, and 0 if negative. All 1 where none is positive."""
    best = support.max()
    return np.maximum(support / best, 0) if best > 0 else np.ones_like(support)


def sparse_least_squares(rows: Floats, targets: Floats, sparsity: float, ridge: float) -> Floats:
    """The exact minimum over x >= 0 of ``|rows x - targets|^2 + sparsity |x|_1``, and the ridge."""
    # For x >= 0 the penalty is linear, so the whole is |L'x - c|^2 plus a constant, where L L' is
    # the Gram matrix and L c = rows' targets - sparsity / 2.
    gram = rows.T @ rows
    gram += (ridge * gram.diagonal().mean() + 1e-9) * np.eye(len(gram))
    lower = np.linalg.cholesky(gram)
    centre = solve_triangular(lower, rows.T @ targets - sparsity / 2, lower=True)
    return np.asarray(nnls(lower.T, centre)[0])
