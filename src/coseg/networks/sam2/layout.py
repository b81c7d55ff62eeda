"""The order in which SAM's tokens are kept.

The encoder attends within windows and pools two by two tokens into one, and the decoder splits them
again. In a nested order, every window and every four that pool are neighbours in memory, so neither
network ever transposes or pads.
"""

from functools import cache

import numpy as np

from coseg.core.arrays import Integers, Size

STRIDE = 4
"""The pixels along one side of the finest token, and of one logit."""
CELL = 32
"""The same for the coarsest token."""
WINDOW = 224
"""The same for the widest window, as the network was trained."""


@cache
def token_order(size: Size) -> Integers:
    """The row-major index of each of the finest tokens, as ``(windows, tokens)``.

    Each side of `size` is cut into equal windows, as near to `WINDOW` as can be. It must be a
    multiple of `CELL` times their number.
    """
    down, across = (max(1, round(side / WINDOW)) for side in size)
    rows, columns = size[0] // CELL // down, size[1] // CELL // across
    indices = np.arange(size[0] * size[1] // STRIDE**2)
    nested = indices.reshape(down, rows, 2, 2, 2, across, columns, 2, 2, 2)
    return nested.transpose(0, 5, 1, 6, 2, 7, 3, 8, 4, 9).reshape(down * across, -1)
