"""Parts of a mask, cropped so that a small one costs little in a large photo."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import cv2
import numpy as np

from coseg.core.arrays import Mask, Size
from coseg.core.grids import padded_box

SPECK = 0.01
"""A region with under this share of the largest one's area is no object."""


class Region(NamedTuple):
    """A mask that is not empty, cropped to its bounds: the `box` in a photo of `size`."""

    mask: Mask
    box: tuple[slice, slice]
    size: Size

    @classmethod
    def of(cls, mask: Mask) -> Self:
        box = padded_box(mask, 0)
        return cls(mask[box], box, (mask.shape[0], mask.shape[1]))

    @property
    def corner(self) -> tuple[int, int]:
        """The ``(x, y)`` of the top left."""
        return self.box[1].start, self.box[0].start

    @property
    def xyxy(self) -> tuple[int, int, int, int]:
        """The `corner`, and then the first column and row beyond the region."""
        return *self.corner, self.box[1].stop, self.box[0].stop

    def holds(self, x: int, y: int) -> bool:
        left, top, right, bottom = self.xyxy
        return left <= x < right and top <= y < bottom and bool(self.mask[y - top, x - left])

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))


def connected_parts(whole: Region) -> Iterator[Region]:
    """Each connected part of a region. Pixels that meet at a corner are connected."""
    _, labels, bounds, _ = cv2.connectedComponentsWithStats(whole.mask.view(np.uint8))
    left, top = whole.corner
    for label, (x, y, width, height, _) in enumerate(bounds[1:].tolist(), 1):
        box = slice(top + y, top + y + height), slice(left + x, left + x + width)
        yield Region(labels[y : y + height, x : x + width] == label, box, whole.size)


def separate_objects(mask: Mask) -> list[Region]:
    """The connected parts of a mask that are no specks, the largest first."""
    parts = sorted(connected_parts(Region.of(mask)), key=lambda part: -part.area)
    return [each for each in parts if each.area >= SPECK * parts[0].area]


def regions_of(mask: Mask) -> list[Mask]:
    """The connected regions of a small mask that are no specks, the largest first."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    order = np.argsort(-areas, kind="stable")
    return [labels == index + 1 for index in order if areas[index] >= SPECK * areas.max()]
