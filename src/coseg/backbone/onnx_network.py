"""DINOv2 on the CPU, through ONNX Runtime."""

import math
from collections.abc import Callable

import numpy as np
from PIL import Image

from coseg.arrays import Floats
from coseg.backbone.layout import PATCH
from coseg.backbone.onnx_graph import dinov2_graph
from coseg.backbone.onnx_model import Session


class OnnxNetwork:
    """Runs each picture on one thread: pictures side by side scale better than threads in one."""

    def __init__(self, weights: Callable[[str], Floats]) -> None:
        self._session = Session(dinov2_graph(weights))
        positions = weights("embeddings.position_embeddings")[0, 1:]
        side = math.isqrt(len(positions))
        bias = weights("embeddings.patch_embeddings.projection.bias")
        self._positions = (positions + bias).reshape(side, side, -1)

    def __call__(self, pixels: Floats) -> list[Floats]:
        rows, columns = pixels.shape[0] // PATCH, pixels.shape[1] // PATCH
        patches = pixels.reshape(rows, PATCH, columns, -1).transpose(0, 2, 1, 3)
        side = len(self._positions)
        by_row = _resampling(side, rows) @ self._positions.reshape(side, -1)
        positions = _resampling(side, columns) @ by_row.reshape(rows, side, -1)
        inputs = {"patches": patches, "positions": positions}
        feed = {name: array.reshape(1, rows * columns, -1) for name, array in inputs.items()}
        return [states[0] for states in self._session(**feed)]


def _resampling(old: int, new: int) -> Floats:
    """The ``(new, old)`` matrix of antialiased bicubic resampling, as transformers does it."""
    identity = Image.fromarray(np.eye(old, dtype=np.float32))
    return np.asarray(identity.resize((old, new), Image.Resampling.BICUBIC))
