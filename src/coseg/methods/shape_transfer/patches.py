"""Overlapping square patches, centred on the pixels ``[::stride, ::stride]``."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coseg.core.arrays import Array, Floats, Mask
from coseg.vision.kernel import kernel


@dataclass(frozen=True)
class Patches:
    """How a mask is cut into patches, and how labels on patches go back to the pixels."""

    side: int
    stride: int

    def of(self, mask: Mask) -> Mask:
        """``(patches, side * side)`` labels. Beyond the frame, the edge's labels carry on."""
        padded = np.pad(mask, self.side // 2, mode="edge")
        windows = sliding_window_view(padded, (self.side, self.side))
        return windows[:: self.stride, :: self.stride].reshape(-1, self.side**2)

    def votes(self, soft: Floats, size: tuple[int, ...]) -> Floats:
        """For each pixel, the sum of ``2 z - 1`` over the patches that cover it (equation 4)."""
        return _votes(soft, size[0], size[1], self.side, self.stride)


@kernel
def _votes(soft: Array, height: int, width: int, side: int, stride: int) -> Floats:
    padded = np.zeros((height + side, width + side), np.float32)
    patch = 0
    for top in range(0, height, stride):
        for left in range(0, width, stride):
            for row in range(side):
                line, labels = padded[top + row, left:], soft[patch, row * side :]
                for column in range(side):
                    line[column] += np.float32(2) * labels[column] - np.float32(1)
            patch += 1
    return padded[side // 2 :, side // 2 :][:height, :width].copy()
