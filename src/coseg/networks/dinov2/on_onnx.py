"""DINOv2 on the CPU, through ONNX Runtime."""

import math

import numpy as np
from PIL import Image

from coseg.core.arrays import Floats
from coseg.networks.dinov2.layout import PATCH
from coseg.networks.onnx_session import Assembly, Session


class OnnxNetwork:
    def __init__(self, assembly: Assembly) -> None:
        self._session = Session(*assembly.models)
        side = math.isqrt(len(positions := assembly.tensors["positions"]))
        self._positions = positions.reshape(side, side, -1)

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
