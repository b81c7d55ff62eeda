import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize

from coseg.methods.shape_transfer.embedding import RIDGE, convex_weights, simplex_minimum


def general_solver(gram):
    count, scaled = len(gram), gram / gram.diagonal().mean()
    return minimize(
        lambda w: (w @ scaled @ w, 2 * scaled @ w),
        np.full(count, 1 / count),
        jac=True,
        method="SLSQP",
        bounds=[(0, None)] * count,
        constraints=LinearConstraint(np.ones(count), 1, 1),
        options={"ftol": 1e-15, "maxiter": 1000},
    ).x


@pytest.mark.parametrize(("count", "length"), [(1, 8), (2, 8), (12, 3), (29, 128), (40, 10)])
def test_weights_are_those_of_a_general_solver(count, length):
    rng = np.random.default_rng(count)
    points, pool = (rng.integers(0, 256, (rows, length), np.uint8) for rows in (10, 100))
    neighbours = rng.integers(0, 100, (10, count))
    found = convex_weights(points, pool, neighbours)
    for point, chosen, weights in zip(points, neighbours, found, strict=True):
        offsets = pool[chosen].astype(float) - point
        gram = offsets @ offsets.T
        gram += RIDGE * gram.diagonal().mean() * np.eye(count)
        np.testing.assert_allclose(weights, general_solver(gram), atol=1e-3)


def test_a_true_mixture_is_recovered_and_a_bad_match_gets_nothing():
    pool = np.array([[100, 0, 0], [0, 100, 0], [0, 0, 100], [255, 255, 255]], np.uint8)
    [weights] = convex_weights(np.array([[20, 30, 50]], np.uint8), pool, np.arange(4)[None])
    np.testing.assert_allclose(weights, [0.2, 0.3, 0.5, 0], atol=0.005)


def test_equal_neighbours_share_the_weight():
    flat = np.zeros((4, 128), np.uint8)
    np.testing.assert_allclose(convex_weights(flat[:1], flat, np.arange(4)[None]), 0.25)


def test_rounding_in_the_gram_matrix_does_not_admit_a_neighbour_twice():
    gram = np.array([[2, 1.0001], [0.9999, 2]], np.float32)
    for skewed in (gram, gram.T.copy()):
        np.testing.assert_allclose(simplex_minimum(skewed), 0.5, atol=1e-3)
