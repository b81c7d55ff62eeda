import subprocess
import sys

import numpy as np
import onnx

from coseg.networks.loading import load_dinov2
from coseg.networks.onnx_graph import Graph
from coseg.networks.onnx_session import Session
from coseg.networks.weights import DINOV2


def test_a_model_is_what_onnx_reads_and_numpy_computes():
    rng = np.random.default_rng(0)
    states, weight, gain = (rng.random(shape, np.float32) for shape in ((3, 4), (6, 4), (6,)))
    graph = Graph()
    product = graph.add("MatMul", "states", weight.T)
    normalised = graph.add("LayerNormalization", product, gain, epsilon=0.5)
    halves = graph.add("Split", normalised, axis=1, num_outputs=2)
    model = graph.model(["states"], [f"{halves}.1"])

    nodes = onnx.load_from_string(model.graph).graph.node
    assert [onnx.helper.get_attribute_value(each) for each in nodes[2].attribute] == [1, 2]
    expected = states @ weight.T
    expected -= expected.mean(axis=1, keepdims=True)
    expected *= gain / np.sqrt(expected.var(axis=1, keepdims=True) + 0.5)
    [actual] = Session(model)(states=states)
    np.testing.assert_allclose(actual, expected[:, 3:], atol=1e-5)


def test_loading_the_backbone_again_skips_slow_imports():
    script = """
import sys
from coseg.networks.loading import load_dinov2
from coseg.networks.weights import DINOV2

load_dinov2(DINOV2["small"], "cpu")
assert not {"ml_dtypes", "huggingface_hub.file_download"} & sys.modules.keys()
"""
    load_dinov2(DINOV2["small"], "cpu")
    subprocess.run([sys.executable, "-c", script], check=True)
