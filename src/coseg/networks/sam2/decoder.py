"""SAM's mask decoder as an ONNX graph. It is small, and stays in floats."""

import numpy as np

from coseg.networks.onnx_graph import Graph, read_layer
from coseg.networks.onnx_session import OnnxModel
from coseg.networks.weights import Weights

HEADS, WIDTH, ANSWERS = 8, 256, 4


def decoder_model(weights: Weights) -> OnnxModel:
    """From the encoder's maps and the prompts to each answer's logits and predicted overlap."""
    graph = _DecoderGraph(weights)
    add = graph.add
    special = [
        weights(f"mask_decoder.{name}.weight")
        for name in ("obj_score_token", "iou_token", "mask_tokens")
    ]
    tokens = prompts = add("Concat", np.concatenate(special)[None], "points", axis=1)
    image = add("Add", "coarse", graph.mask_embedding("mask", "has_mask"))

    for index in range(2):
        block = f"mask_decoder.transformer.layers.{index}"
        placed = add("Add", tokens, prompts) if index else tokens
        mixed = graph.attention(f"{block}.self_attn", placed, placed, tokens)
        tokens = graph.norm(f"{block}.layer_norm1", add("Add", tokens, mixed) if index else mixed)
        keys = add("Add", image, "positions")
        mixed = graph.attention(
            f"{block}.cross_attn_token_to_image", add("Add", tokens, prompts), keys, image
        )
        tokens = graph.norm(f"{block}.layer_norm2", add("Add", tokens, mixed))
        mixed = graph.perceptron(f"{block}.mlp", tokens, "proj_in", "proj_out")
        tokens = graph.norm(f"{block}.layer_norm3", add("Add", tokens, mixed))
        mixed = graph.attention(
            f"{block}.cross_attn_image_to_token", keys, add("Add", tokens, prompts), tokens
        )
        image = graph.norm(f"{block}.layer_norm4", add("Add", image, mixed))
    placed, keys = add("Add", tokens, prompts), add("Add", image, "positions")
    mixed = graph.attention(
        "mask_decoder.transformer.final_attn_token_to_image", placed, keys, image
    )
    tokens = graph.norm("mask_decoder.transformer.layer_norm_final_attn", add("Add", tokens, mixed))

    image = graph.enlarged("mask_decoder.upscale_conv1", image, "middle")
    image = add("Gelu", graph.norm("mask_decoder.upscale_layer_norm", image, 1e-6))
    image = add("Gelu", graph.enlarged("mask_decoder.upscale_conv2", image, "fine"))

    def head(name: str, token: int) -> str:
        state = add("Gather", tokens, np.array(token), axis=1)
        return graph.perceptron(f"mask_decoder.{name}", state, "proj_in", "layers.0", "proj_out")

    filters = [head(f"output_hypernetworks_mlps.{k}", 2 + k) for k in range(ANSWERS)]
    logits = add("Gemm", add("Concat", *filters, axis=0), image, transB=1)
    inputs = ["fine", "middle", "coarse", "positions", "points", "mask", "has_mask"]
    return graph.model(inputs, [logits, add("Sigmoid", head("iou_prediction_head", 1))])


class _DecoderGraph(Graph):
    """A convolution of two by two is a product here, as its four tokens are neighbours."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self._weights = weights

    def linear(self, name: str, states: str) -> str:
        return self.float_product(states, *read_layer(self._weights, name))

    def norm(self, name: str, states: str, epsilon: float = 1e-5) -> str:
        layer = read_layer(self._weights, name)
        return self.add("LayerNormalization", states, *layer, epsilon=epsilon)

    def attention(self, name: str, *states: str) -> str:
        pairs = zip("qkv", states, strict=True)
        inputs = [self.linear(f"{name}.{role}_proj", each) for role, each in pairs]
        mixed = self.add("MultiHeadAttention", *inputs, num_heads=HEADS)
        return self.linear(f"{name}.o_proj", mixed)

    def perceptron(self, name: str, states: str, *layers: str) -> str:
        for layer in layers[:-1]:
            states = self.add("Relu", self.linear(f"{name}.{layer}", states))
        return self.linear(f"{name}.{layers[-1]}", states)

    def enlarged(self, name: str, image: str, finer: str) -> str:
        weight, bias = read_layer(self._weights, name)
        product = self.add("MatMul", image, weight.transpose(0, 2, 3, 1).reshape(len(weight), -1))
        own, added = (self.reshape(each, -1, len(bias)) for each in (product, finer))
        return self.add("Add", self.add("Add", own, bias), added)

    def mask_embedding(self, mask: str, has_mask: str) -> str:
        name = "prompt_encoder.mask_embed"
        for index in (1, 2, 3):
            weight, bias = read_layer(self._weights, f"{name}.conv{index}")
            weight = weight.transpose(0, 2, 3, 1).reshape(len(bias), -1)
            mask = self.float_product(self.reshape(mask, -1, weight.shape[1]), weight, bias)
            if index < 3:
                mask = self.add("Gelu", self.norm(f"{name}.layer_norm{index}", mask, 1e-6))
        none = self._weights("prompt_encoder.no_mask_embed.weight")[0]
        return self.add("Add", self.add("Mul", self.add("Sub", mask, none), has_mask), none)
