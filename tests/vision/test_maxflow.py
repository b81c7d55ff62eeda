import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

from coseg.vision.maxflow import minimum_cut


def random_graph(rng):
    nodes, pairs = rng.integers(1, 200), rng.integers(1, 6)
    heads = np.full((nodes, 2 * pairs), -1, np.int32)
    for pair in range(pairs):
        targets = rng.permutation(nodes)
        tails = np.flatnonzero((rng.random(nodes) < 0.8) & (targets != np.arange(nodes)))
        heads[tails, 2 * pair] = targets[tails]
        heads[targets[tails], 2 * pair + 1] = tails
    capacity = rng.integers(0, rng.integers(2, 60), heads.shape) * (heads >= 0)
    terminal = rng.integers(-80, 81, nodes) * (rng.random(nodes) < rng.random())
    return heads, capacity.astype(np.int32), terminal.astype(np.int32)


@pytest.mark.parametrize("seed", range(10))
def test_the_cut_costs_what_scipy_can_push_through(seed):
    rng = np.random.default_rng(seed)
    for _ in range(40):
        heads, capacity, terminal = random_graph(rng)
        nodes = len(heads)
        matrix = np.zeros((nodes + 2, nodes + 2), np.int32)
        np.add.at(matrix, (np.arange(nodes)[:, None], heads), capacity)
        matrix[nodes, :nodes] = terminal.clip(min=0)
        matrix[:nodes, nodes + 1] = (-terminal).clip(min=0)

        side = np.append(minimum_cut(heads, capacity, terminal), [True, False])

        flow = maximum_flow(csr_array(matrix), nodes, nodes + 1).flow_value
        assert matrix[side][:, ~side].sum() == flow
