import numpy as np
import pytest

from coseg.networks.onnx_graph import Graph
from coseg.networks.onnx_session import Session

rng = np.random.default_rng(0)
WEIGHTS = {
    "equal": np.ones((32, 64)),
    "negative": -np.ones((32, 64)),
    "alternating": np.tile([1, -1, 1, 1], (32, 16)),
    "normal": rng.normal(size=(32, 64)),
    "skewed": rng.normal(1, size=(32, 64)),
}


def product_model(weight):
    graph = Graph()
    return graph.model(["states"], [graph.int8_product("states", weight.astype(np.float32))])


@pytest.mark.parametrize("name", WEIGHTS)
def test_no_pair_of_products_can_overflow_16_bits(name):
    [whole] = product_model(WEIGHTS[name]).matrices.values()

    pairs = 255 * whole.astype(int).reshape(-1, 2, whole.shape[1])
    for extreme in (pairs.clip(min=0), pairs.clip(max=0)):
        assert np.abs(extreme.sum(axis=1)).max() < 2**15


@pytest.mark.parametrize("name", WEIGHTS)
def test_products_of_the_largest_states_are_those_of_numpy(name):
    states, weight = np.ones((8, 64), np.float32), WEIGHTS[name]

    [product] = Session(product_model(weight))(states=states)

    np.testing.assert_allclose(product, states @ weight.T, rtol=0.01, atol=0.3)
