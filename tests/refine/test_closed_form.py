import numpy as np
import pytest

from coseg.refine.closed_form import RIDGE, colour_slopes, solve_alpha


def dense_laplacian(picture):
    """Equation 12 of Levin et al., window by window."""
    height, width, _ = picture.shape
    numbers = np.arange(height * width).reshape(height, width)
    laplacian = np.zeros((numbers.size, numbers.size))
    for y, x in np.ndindex(height - 2, width - 2):
        window = numbers[y : y + 3, x : x + 3].ravel()
        colours = picture.reshape(-1, 3)[window].astype(float)
        colours -= colours.mean(axis=0)
        inverse = np.linalg.inv(colours.T @ colours / 9 + RIDGE / 9 * np.eye(3))
        laplacian[np.ix_(window, window)] += np.eye(9) - (1 + colours @ inverse @ colours.T) / 9
    return laplacian


@pytest.mark.parametrize("seed", range(4))
def test_the_solution_matches_a_dense_solve(seed):
    rng = np.random.default_rng(seed)
    picture = rng.integers(0, 4 ** (seed + 1), (9, 12, 3), np.uint8)
    prior, unknown = rng.random((9, 12), np.float32), rng.random((9, 12)) < 0.8
    weights = rng.uniform(0.01, 0.1, unknown.sum()).astype(np.float32)

    rows, free = dense_laplacian(picture)[unknown.ravel()], unknown.ravel()
    pull = weights * prior[unknown] - rows[:, ~free] @ prior[~unknown]
    expected = prior.copy()
    expected[unknown] = np.linalg.solve(rows[:, free] + np.diag(weights), pull)
    assert solve_alpha(picture, prior, unknown, weights) == pytest.approx(expected, abs=5e-3)


def test_slopes_recover_a_linear_function_of_colour():
    picture = np.random.default_rng(0).integers(0, 256, (9, 9, 3), np.uint8)
    slope = np.float32([0.002, -0.001, 0.0005])
    slopes = colour_slopes(picture, picture @ slope + np.float32(0.3), np.eye(9, dtype=bool))
    assert slopes[4, 4] == pytest.approx(slope, rel=0.02)
    assert not slopes[4, 5].any()
