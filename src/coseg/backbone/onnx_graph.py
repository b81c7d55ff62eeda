"""DINOv2 as an ONNX graph with int8 matrix products, assembled from its weights."""

from collections.abc import Callable

import numpy as np

from coseg.arrays import Floats
from coseg.backbone.layout import DEPTHS, EPSILON, HEAD_WIDTH
from coseg.backbone.onnx_model import Graph, Model


def dinov2_graph(weights: Callable[[str], Floats]) -> Model:
    """From ``patches`` (1, n, 588) and ``positions`` (1, n, width) to the states at `DEPTHS`."""
    graph = ProductGraph()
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
    return graph.model(["patches", "positions"], outputs)


class ProductGraph(Graph):
    def float_product(self, states: str, weight: Floats, bias: Floats) -> str:
        return self.add("Add", self.add("MatMul", states, weight.T), bias)

    def int8_product(self, states: str, weight: Floats, *bias: Floats) -> str:
        """``states @ weight.T``, with one scale for each output and one for all the states."""
        # x86 CPUs without VNNI add neighbouring products in 16 bits. With states of up to 255,
        # that is exact only if each pair of weights also sums to at most 128, once rounded.
        pairs = weight[:, ::2] + weight[:, 1::2]
        largest = np.maximum(np.abs(weight).max(axis=1), np.abs(pairs).max(axis=1))
        scale = largest / 127 + np.float32(1e-12)
        whole = np.rint(weight / scale[:, None]).astype(np.int8).T
        zero = np.zeros(len(scale), np.int8)
        return self.add("DynamicQuantizeMatMul", states, whole, scale, zero, *bias)


class _Block:
    def __init__(self, graph: ProductGraph, weights: Callable[[str], Floats], name: str) -> None:
        self._graph, self._weights, self._name = graph, weights, name

    def attention(self, states: str, heads: int) -> str:
        layers = [f"attention.attention.{role}" for role in ("query", "key", "value")]
        projected = self._normalised_product(states, "norm1", layers)
        split = self._graph.add("Split", projected, axis=2, num_outputs=3)
        mixed = self._graph.add(
            "MultiHeadAttention", split, f"{split}.1", f"{split}.2", num_heads=heads
        )
        return self._graph.int8_product(mixed, *self._scaled("attention.output.dense", 1))

    def perceptron(self, states: str, *, exact: bool) -> str:
        """`exact` keeps it in floats: rounding in the first costs as much as in all the others."""
        add = self._graph.add
        weight, bias = self._scaled("mlp.fc2", 2)
        if exact:
            normalised = add("LayerNormalization", states, *self._layer("norm2"), epsilon=EPSILON)
            hidden = add("Gelu", self._graph.float_product(normalised, *self._layer("mlp.fc1")))
            return self._graph.float_product(hidden, weight, bias)
        hidden = add("Gelu", self._normalised_product(states, "norm2", ["mlp.fc1"]))
        # A few tokens are huge here and would take all 8 bits, so each is scaled by its own range.
        # GELU is never below -0.17, so the maximum plus 0.2 bounds it.
        bound = add("Add", add("ReduceMax", hidden, np.array([2])), np.array(0.2, np.float32))
        product = self._graph.int8_product(add("Div", hidden, bound), weight)
        return add("Add", add("Mul", product, bound), bias)

    def _normalised_product(self, states: str, norm: str, layers: list[str]) -> str:
        gain, shift = self._layer(norm)
        weight, bias = (
            np.concatenate(part) for part in zip(*map(self._layer, layers), strict=True)
        )
        # Each channel's range is shared evenly between states and weights, so that both round well
        # (after SmoothQuant, Xiao et al., 2023, with the norm's gain standing in for calibration).
        spread = np.sqrt(np.einsum("ij,ij->j", weight, weight) / np.float32(len(weight)))
        moved = np.sqrt((np.abs(gain) + 1e-4) / (spread + 1e-5))
        normalised = self._graph.add("LayerNormalization", states, gain / moved, epsilon=EPSILON)
        return self._graph.int8_product(normalised, weight * moved, bias + weight @ shift)

    def _scaled(self, layer: str, branch: int) -> tuple[Floats, Floats]:
        """A layer with the layer scale that follows it folded in."""
        scale = self._weights(f"{self._name}.layer_scale{branch}.lambda1")
        weight, bias = self._layer(layer)
        return weight * scale[:, None], bias * scale

    def _layer(self, layer: str) -> tuple[Floats, Floats]:
        name = f"{self._name}.{layer}"
        return self._weights(f"{name}.weight"), self._weights(f"{name}.bias")
