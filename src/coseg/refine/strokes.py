"""The pixels under a brush."""

from itertools import pairwise

import numpy as np

from coseg.core.arrays import Box, Mask, Size
from coseg.core.boxes import box_around, grown, size_of
from coseg.core.grids import moved
from coseg.core.prompts import Stroke


def stroked(stroke: Stroke, size: Size) -> tuple[Box, Mask]:
    """A box of the grid, and those of its pixels whose centres the stroke reaches."""
    radius = stroke.width / 2
    box = grown(box_around(stroke.pixels), int(radius), size)
    region = np.zeros(size_of(box), bool)
    for start, end in pairwise([stroke.pixels[0], *stroke.pixels]):
        near = grown(box_around([start, end]), int(radius), size)
        rows, columns = np.ogrid[moved(near, -start[1], -start[0])]
        across, down = end[0] - start[0], end[1] - start[1]
        along = ((columns * across + rows * down) / max(1, across**2 + down**2)).clip(0, 1)
        distances = (columns - along * across) ** 2 + (rows - along * down) ** 2
        region[moved(near, -box[0].start, -box[1].start)] |= distances <= radius**2
    return box, region
