"""DINOv2 as an ONNX graph with int8 matrix products, assembled from its weights."""

import numpy as np

from coseg.networks.dinov2.layout import DEPTHS, EPSILON, HEAD_WIDTH
from coseg.networks.dinov2.tokens import OWN_LAYERS
from coseg.networks.onnx_graph import Graph, Layer, read_layer
from coseg.networks.onnx_session import Assembly
from coseg.networks.weights import Weights


def assemble(weights: Weights) -> Assembly:
    """From ``patches`` (1, n, 588) and ``positions`` (1, n, width) to the states at `DEPTHS`."""
    graph = Graph()
    projection = weights("embeddings.patch_embeddings.projection.weight")
    width = len(projection)
    patches = graph.add("MatMul", "patches", projection.transpose(2, 3, 1, 0).reshape(-1, width))
    class_token = weights("embeddings.cls_token") + weights("embeddings.position_embeddings")[:, :1]
    special = np.concatenate([class_token, weights("embeddings.register_tokens")], axis=1)
    states = graph.add("Concat", special, graph.add("Add", patches, "positions"), axis=1)

    outputs = []
    for index in range(DEPTHS[-1]):
        block = _Block(graph, weights, f"encoder.layer.{index}")
        states = graph.add("Add", states, block.attention(states, width // HEAD_WIDTH))
        states = graph.add("Add", states, block.perceptron(states, exact=index == 0))
        if index + 1 in DEPTHS:
            outputs.append(states)
    names = [f"{layer}.{part}" for layer in OWN_LAYERS.values() for part in Layer._fields]
    tensors = {name: weights(name) for name in names}
    positions = weights("embeddings.position_embeddings")[0, 1:]
    tensors["positions"] = positions + weights("embeddings.patch_embeddings.projection.bias")
    return Assembly((graph.model(["patches", "positions"], outputs),), tensors)


class _Block:
    def __init__(self, graph: Graph, weights: Weights, name: str) -> None:
        self._graph, self._weights, self._name = graph, weights, name

    def attention(self, states: str, heads: int) -> str:
        layers = [f"attention.attention.{role}" for role in ("query", "key", "value")]
        projected = self._normalised(states, "norm1", layers)
        split = self._graph.add("Split", projected, axis=2, num_outputs=3)
        mixed = self._graph.add(
            "MultiHeadAttention", split, f"{split}.1", f"{split}.2", num_heads=heads
        )
        return self._graph.int8_product(mixed, *self._scaled("attention.output.dense", 1))

    def perceptron(self, states: str, *, exact: bool) -> str:
        """`exact` keeps it in floats: rounding in the first costs as much as in all the others."""
        add = self._graph.add
        last = self._scaled("mlp.fc2", 2)
        if exact:
            normalised = add("LayerNormalization", states, *self._layer("norm2"), epsilon=EPSILON)
            hidden = add("Gelu", self._graph.float_product(normalised, *self._layer("mlp.fc1")))
            return self._graph.float_product(hidden, *last)
        return self._graph.gelu_product(self._normalised(states, "norm2", ["mlp.fc1"]), last)

    def _normalised(self, states: str, norm: str, layers: list[str]) -> str:
        joined = Layer(*map(np.concatenate, zip(*map(self._layer, layers), strict=True)))
        return self._graph.normalised_product(states, self._layer(norm), joined, EPSILON)

    def _scaled(self, layer: str, branch: int) -> Layer:
        """A layer with the layer scale that follows it folded in."""
        scale = self._weights(f"{self._name}.layer_scale{branch}.lambda1")
        weight, bias = self._layer(layer)
        return Layer(weight * scale[:, None], bias * scale)

    def _layer(self, layer: str) -> Layer:
        return read_layer(self._weights, f"{self._name}.{layer}")
