"""A picture as patch tokens."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from coseg.core.arrays import Floats, Picture
from coseg.core.grids import size_with_area
from coseg.networks.dinov2.layout import DEPTHS, EPSILON, HEAD_WIDTH, PATCH, SPECIAL_TOKENS
from coseg.networks.pixels import normalised_pixels
from coseg.networks.weights import Weights

_LAST = f"encoder.layer.{DEPTHS[-1] - 1}"
OWN_LAYERS = {
    "output": "layernorm",
    "norm": f"{_LAST}.norm1",
    "query": f"{_LAST}.attention.attention.query",
    "key": f"{_LAST}.attention.attention.key",
}
"""The layers that are applied here, and not by the network."""

Network = Callable[[Floats], Sequence[Floats]]
"""From normalised ``(height, width, 3)`` pixels to the ``(tokens, width)`` states at `DEPTHS`."""


@dataclass(frozen=True)
class Tokens:
    """A picture as a grid of patches.

    Attributes
    ----------
    last, middle : (rows, columns, width) float32
        The last block's tokens say what a patch is part of; an earlier one's, what it looks like.
    attention : (heads, rows, columns) float32
        The logits of the class token's attention in the last block.
    """

    last: Floats
    middle: Floats
    attention: Floats


class Dinov2:
    """Describes pictures, from any number of threads."""

    def __init__(self, network: Network, weights: Weights) -> None:
        self._network = network
        self._layers: Mapping[str, tuple[Floats, Floats]] = {
            role: (weights(f"{name}.weight"), weights(f"{name}.bias"))
            for role, name in OWN_LAYERS.items()
        }

    def __call__(self, picture: Picture, patches: int) -> Tokens:
        """The tokens of the whole picture, resized with its aspect kept to about `patches`."""
        grid = size_with_area(picture.shape, patches)
        pixels = normalised_pixels(picture, (grid[0] * PATCH, grid[1] * PATCH))
        middle, before_last, last = self._network(pixels)
        return Tokens(
            last=self._normalise(last[SPECIAL_TOKENS:], "output").reshape(*grid, -1),
            middle=self._normalise(middle[SPECIAL_TOKENS:], "output").reshape(*grid, -1),
            attention=self._class_attention(before_last).reshape(-1, *grid),
        )

    def _normalise(self, states: Floats, role: str) -> Floats:
        gain, shift = self._layers[role]
        centred: Floats = states - states.mean(axis=1, keepdims=True)
        variance = np.einsum("ij,ij->i", centred, centred) / np.float32(states.shape[1])
        centred /= np.sqrt(variance + EPSILON)[:, None]
        centred *= gain
        centred += shift
        return centred

    def _class_attention(self, states: Floats) -> Floats:
        """Fused attention keeps no map, and one row of it is cheap: q . (K x) = (q K) . x."""
        states = self._normalise(states, "norm")
        (query_weight, query_bias), (key_weight, _) = self._layers["query"], self._layers["key"]
        queries = (query_weight @ states[0] + query_bias).reshape(-1, 1, HEAD_WIDTH)
        probes = (queries @ key_weight.reshape(len(queries), HEAD_WIDTH, -1))[:, 0]
        logits: Floats = probes @ states[SPECIAL_TOKENS:].T / HEAD_WIDTH**0.5
        return logits
