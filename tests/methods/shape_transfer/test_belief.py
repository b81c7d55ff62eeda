import itertools

import numpy as np
import pytest

from coseg.methods.shape_transfer.belief import best_shifts


@pytest.mark.parametrize("cap", [0.15, 9.0])
@pytest.mark.parametrize("seed", range(10))
def test_a_tree_gets_the_best_of_all_shifts(seed, cap):
    costs = np.random.default_rng(seed).random((4, 3, 4), np.float32)
    edges = np.array([[1, 3], [1, 2], [0, 1]])
    choices = np.array(list(itertools.product(np.ndindex(3, 4), repeat=4)))
    own = costs[np.arange(4), choices[..., 0], choices[..., 1]]
    apart = np.abs(choices[:, edges[:, 0]] - choices[:, edges[:, 1]]).sum(axis=2)
    energy = own.sum(axis=1) + np.minimum(0.1 * apart, cap).sum(axis=1)
    np.testing.assert_array_equal(best_shifts(costs, edges, 0.1, cap, 50), choices[energy.argmin()])


def test_a_loop_overrules_a_weak_dissenter_but_not_a_strong_one():
    costs = np.ones((4, 9, 9), np.float32)
    costs[:2, 2, 6], costs[2, 8, 0], costs[3, 0, 0] = 0, 0.9, -5
    edges = np.array([[0, 1], [1, 2], [2, 0], [0, 3]])
    assert best_shifts(costs, edges, 0.05, 0.25, 50).tolist() == [[2, 6]] * 3 + [[0, 0]]
