"""Rectangles of pixels, as the slices of their rows and columns."""

from collections.abc import Iterable

import numpy as np

from coseg.core.arrays import Box, Mask, Size
from coseg.core.grids import moved


def size_of(box: Box) -> Size:
    return box[0].stop - box[0].start, box[1].stop - box[1].start


def box_around(pixels: Iterable[tuple[int, int]]) -> Box:
    """The smallest box that holds these ``(x, y)`` pixels."""
    columns, rows = zip(*pixels, strict=True)
    return slice(min(rows), max(rows) + 1), slice(min(columns), max(columns) + 1)


def overlap(one: Box, other: Box) -> Box:
    """What two boxes share. Its size is not positive if that is nothing."""
    rows, columns = (
        slice(max(first.start, second.start), min(first.stop, second.stop))
        for first, second in zip(one, other, strict=True)
    )
    return rows, columns


def grown(box: Box, margin: int, size: tuple[int, ...]) -> Box:
    """A box with `margin` more pixels on each side, as far as a grid of `size` goes."""
    rows, columns = (slice(span.start - margin, span.stop + margin) for span in box)
    return overlap((rows, columns), (slice(0, size[0]), slice(0, size[1])))


def placed(box: Box, other: Box, region: Mask) -> Mask:
    """A `region` that fills the box `other`, as it lies in `box`."""
    here, shared = np.zeros(size_of(box), bool), overlap(box, other)
    if min(size_of(shared)) > 0:
        target, source = (moved(shared, -each[0].start, -each[1].start) for each in (box, other))
        here[target] = region[source]
    return here
