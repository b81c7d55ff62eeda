"""SAM's image encoder, Hiera (Ryali et al., 2023), as an ONNX graph with int8 matrix products."""

from typing import NamedTuple

import numpy as np

from coseg.networks.onnx_graph import Graph, Layer, read_layer
from coseg.networks.onnx_session import OnnxModel
from coseg.networks.sam2.layout import STRIDE
from coseg.networks.weights import Weights

EPSILON, HEAD_WIDTH = 1e-6, 96
WIDEST, GLOBAL = 0, -1
WINDOWS = ((64,), (64, 16), (16, WIDEST, GLOBAL, WIDEST, GLOBAL, WIDEST, GLOBAL), (WIDEST, WIDEST))
"""For each stage and block, how many tokens attend to each other."""


def encoder_model(weights: Weights) -> OnnxModel:
    """From ``pixels``, their ``order`` and its ``positions`` to three maps, the finest first."""
    graph = Graph()
    weight, bias = read_layer(weights, "vision_encoder.backbone.patch_embed.projection")
    planes = graph.add("Transpose", "pixels", perm=[0, 3, 1, 2])
    planes = graph.add("Conv", planes, weight, bias, strides=[STRIDE] * 2, pads=[3] * 4)
    tokens = graph.reshape(graph.add("Transpose", planes, perm=[0, 2, 3, 1]), -1, len(bias))
    states = graph.add("Add", graph.add("Gather", tokens, "order"), "positions")

    stages, count = list[str](), 0
    for windows in WINDOWS:
        for position, window in enumerate(windows):
            block = _Block(graph, weights, f"vision_encoder.backbone.blocks.{count}")
            states = block.attended(states, window, pools=bool(stages) and position == 0)
            states = graph.add("Add", states, block.perceptron(states))
            count += 1
        stages.append(states)
    maps = _neck(graph, weights, stages)
    return graph.model(["pixels", "order", "positions"], maps, integers=["order"])


def _neck(graph: Graph, weights: Weights, stages: list[str]) -> list[str]:
    """The feature pyramid, with the decoder's own first layers folded into it."""
    *fine, middle, coarse = (
        read_layer(weights, f"vision_encoder.neck.convs.{k}") for k in (3, 2, 1, 0)
    )
    maps = []
    for level, first in enumerate(fine):
        second = read_layer(weights, f"mask_decoder.conv_s{level}")
        after, before = second.weight[..., 0, 0], first.weight[..., 0, 0]
        maps.append(
            graph.float_product(stages[level], after @ before, after @ first.bias + second.bias)
        )
    bias = middle.bias + weights("no_memory_embedding").ravel()
    own = graph.float_product(stages[2], middle.weight[..., 0, 0], bias)
    above = graph.float_product(stages[3], coarse.weight[..., 0, 0], coarse.bias)
    width = len(bias)
    joined = graph.add("Add", graph.reshape(own, -1, 4, width), graph.reshape(above, -1, 1, width))
    return [*maps, graph.reshape(joined, 1, -1, width)]


class _Block(NamedTuple):
    """States are ``(widest windows, tokens, width)``."""

    graph: Graph
    weights: Weights
    name: str

    def attended(self, states: str, window: int, *, pools: bool) -> str:
        """The states after attention. The first block of a stage pools them and widens them."""
        graph, output = self.graph, self._layer("attn.proj")
        width, layers = len(output.bias), ["attn.qkv", *["proj"] * pools]
        joined = Layer(*map(np.concatenate, zip(*map(self._layer, layers), strict=True)))
        projected = graph.normalised_product(states, self._layer("layer_norm1"), joined, EPSILON)
        if window != WIDEST:
            shape = (1, -1) if window == GLOBAL else (-1, window)
            projected = graph.reshape(projected, *shape, len(joined.bias))
        queries = split = graph.add("Split", projected, axis=2, num_outputs=3 + pools)
        if pools:
            queries = self._pooled(split, width)
            states = self._pooled(self._like(f"{split}.3", states, width), width)
        heads = width // HEAD_WIDTH
        mixed = graph.add(
            "MultiHeadAttention", queries, f"{split}.1", f"{split}.2", num_heads=heads
        )
        return graph.add(
            "Add", states, self._like(graph.int8_product(mixed, *output), states, width)
        )

    def perceptron(self, states: str) -> str:
        first, last = self._layer("mlp.proj_in"), self._layer("mlp.proj_out")
        hidden = self.graph.normalised_product(states, self._layer("layer_norm2"), first, EPSILON)
        return self.graph.gelu_product(hidden, last)

    def _pooled(self, states: str, width: int) -> str:
        fours = self.graph.reshape(states, 0, -1, 4, width)
        return self.graph.add("ReduceMax", fours, np.array([2]), keepdims=0)

    def _like(self, tokens: str, states: str, width: int) -> str:
        """`tokens`, in as many windows as `states` are."""
        windows = self.graph.add("Shape", states, end=1)
        shape = self.graph.add("Concat", windows, np.array([-1, width]), axis=0)
        return self.graph.add("Reshape", tokens, shape)

    def _layer(self, layer: str) -> Layer:
        return read_layer(self.weights, f"{self.name}.{layer}")
