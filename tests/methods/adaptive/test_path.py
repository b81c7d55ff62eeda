import itertools

import numpy as np
import pytest

from coseg.methods.adaptive.path import shortest_path


@pytest.mark.parametrize("seed", range(20))
def test_no_other_path_is_shorter(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 5, 1 + seed % 5)
    nodes = [rng.random(size) for size in sizes]
    nodes[rng.integers(len(nodes))][1:] = np.inf if seed % 2 else 0.5
    edges = [rng.random(pair) for pair in itertools.pairwise(sizes)]

    def length(path):
        steps = zip(edges, itertools.pairwise(path), strict=True)
        return sum(map(np.take, nodes, path)) + sum(edge[step] for edge, step in steps)

    assert tuple(shortest_path(nodes, edges)) == min(np.ndindex(*sizes), key=length)
