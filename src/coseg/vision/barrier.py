"""The minimum barrier distance, by raster scans (Zhang et al., ICCV 2015)."""

import numpy as np

from coseg.core.arrays import Array, Mask
from coseg.vision.kernel import kernel

PASSES = 3


def barrier_distance(channel: Array, seeds: Mask) -> Array:
    """The least range (maximum less minimum) of any path from each pixel to a seed; else 256.

    Raster scans give an upper bound that is seldom far off.

    Parameters
    ----------
    channel : (height, width) uint8
    seeds : (height, width) bool
    """
    distance = ~seeds * np.int16(256)
    _scan(np.ascontiguousarray(channel), distance, channel.copy(), channel.copy())
    return distance


@kernel
def _scan(channel: Array, distance: Array, highest: Array, lowest: Array) -> None:
    """Lower `distance`, keeping the extremes along each pixel's best path so far."""
    height, width = channel.shape
    for scan in range(PASSES):
        step = -1 if scan % 2 else 1
        for i in range(height):
            row = i if step > 0 else height - 1 - i
            for j in range(width):
                column = j if step > 0 else width - 1 - j
                if distance[row, column] == 0:
                    continue
                for y, x in ((row, column - step), (row - step, column)):
                    if not (0 <= y < height and 0 <= x < width) or distance[y, x] == 256:
                        continue
                    high = max(highest[y, x], channel[row, column])
                    low = min(lowest[y, x], channel[row, column])
                    if high - low < distance[row, column]:
                        distance[row, column] = high - low
                        highest[row, column], lowest[row, column] = high, low
