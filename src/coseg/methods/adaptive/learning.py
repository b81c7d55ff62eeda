"""Algorithm 1: the features' weights, and the confidence of each initial segment."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from coseg.core.arrays import Floats

ROUNDS = 50


def learn_weights(
    alike: Floats, margins: Floats, *, sparsity: float, ridge: float
) -> tuple[Floats, Floats]:
    """Alternate between the segments' confidences z and the weights that minimise

        sum over i != j of min(z_i, z_j)^2 (margins_ij . weights - 1)^2 + sparsity |weights|_1

    among weights that are not negative.

    Parameters
    ----------
    alike : (segments, segments, features) floats
        How well segment i matches segment j. Its weighted sum over j is the confidence of i.
    margins : (segments, segments, features) floats
        How much better than its rivals it does. The paper has `alike` here too, which rewards a
        feature that finds all regions alike.
    sparsity
        The paper's gamma.
    ridge
        Adds a squared penalty, as a multiple of a typical feature's squared margins. Raising it
        shares the weight among features that say the same.

    Returns
    -------
    weights : (features,) floats that sum to 1; equal where no feature has a margin
    confidences : (segments,) floats from 0 to 1, relative to the best
    """
    pairs = ~np.eye(len(alike), dtype=bool)
    support = (alike * pairs[..., None]).sum(axis=1, dtype=float)
    weights = np.full(alike.shape[2], 1 / alike.shape[2])
    for _ in range(ROUNDS):
        confidences = relative(support @ weights)
        trust = np.minimum.outer(confidences, confidences)[pairs]
        found = sparse_least_squares(margins[pairs] * trust[:, None], trust, sparsity, ridge)
        if not found.any():
            break
        weights = found / found.sum()
    return weights, relative(support @ weights)


def relative(support: Floats) -> Floats:
    """Each value's share of the largest, counted from 0, or from the least if that is negative."""
    lifted: Floats = support - support.min(initial=0)
    return lifted / lifted.max() if lifted.any() else np.ones_like(support)


def sparse_least_squares(rows: Floats, targets: Floats, sparsity: float, ridge: float) -> Floats:
    """The exact minimum over x >= 0 of ``|rows x - targets|^2 + sparsity |x|_1``, and the ridge."""
    # For x >= 0 the penalty is linear, so the whole is |L'x - c|^2 plus a constant, where L L' is
    # the Gram matrix and L c = rows' targets - sparsity / 2.
    gram = rows.T @ rows
    gram += (ridge * gram.diagonal().mean() + 1e-9) * np.eye(len(gram))
    lower = np.linalg.cholesky(gram)
    centre = solve_triangular(lower, rows.T @ targets - sparsity / 2, lower=True)
    return np.asarray(nnls(lower.T, centre)[0])
