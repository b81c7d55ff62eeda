"""A small object is described again in a crop of its photo, where far more patches fall on it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from coseg.arrays import Array, Floats, Mask, Picture, Size
from coseg.edges.outline import full_size_mask
from coseg.methods.base import Hint
from coseg.vision.boxes import padded_box
from coseg.vision.resize import resize_mask
from coseg.vision.scores import jaccard

MARGIN = 1.0
"""In patches of the whole photo."""
LEAST_OVERLAP = 0.5
THICKEST_LINE, SHORTEST_LINE = 6, 15
"""In pixels of the earlier mask, ten of which span a patch."""

Box = tuple[slice, slice]
Redraw = Callable[[Picture, Hint, Floats], Mask]
"""The mask of a crop, given its hint and a map of its earlier scores."""


@dataclass(frozen=True)
class CloserLook:
    """What it takes to draw `mask` again from a crop of `crop_pixels`. `scores` is a grid."""

    mask: Mask
    scores: Floats
    hint: Hint
    redraw: Redraw
    crop_pixels: int

    @property
    def pixels(self) -> int:
        return round(self.crop_pixels / self.share)

    @property
    def share(self) -> float:
        """How much of the photo the crop covers."""
        return self.mask[self._box].size / self.mask.size

    def __call__(self, picture: Picture) -> Mask:
        box = _scaled(self._box, self.mask.shape, picture.shape)
        crop, earlier = np.ascontiguousarray(picture[box]), self.mask[self._box]
        scores: Array = cv2.resize(self.scores, self.mask.shape[::-1], None, 0, 0, cv2.INTER_CUBIC)
        include, exclude = (self._inside(each) for each in (self.hint.include, self.hint.exclude))
        drawn = self.redraw(crop, Hint(None, include, exclude), scores[self._box])

        # What was left out as a stray or a look-alike must not come back.
        _, pieces = cv2.connectedComponents(drawn.view(np.uint8))
        drawn &= np.isin(pieces, pieces[resize_mask(earlier, drawn.shape)])
        drawn |= resize_mask(_lost_lines(earlier, resize_mask(drawn, earlier.shape)), drawn.shape)
        drawn = full_size_mask(drawn, crop)
        if jaccard(resize_mask(drawn, earlier.shape), earlier) < LEAST_OVERLAP:
            return self.mask
        mask = np.zeros(picture.shape[:2], bool)
        mask[box] = drawn
        return mask

    @cached_property
    def _box(self) -> Box:
        return padded_box(self.mask, round(MARGIN * np.sqrt(self.mask.size / self.scores.size)))

    def _inside(self, points: Iterable[tuple[float, float]]) -> tuple[tuple[float, float], ...]:
        """The points that are in the box, as shares of its sides."""
        (rows, columns), (height, width) = self._box, self.mask.shape
        moved = ((_along(columns, x * width), _along(rows, y * height)) for x, y in points)
        return tuple((x, y) for x, y in moved if 0 <= x < 1 and 0 <= y < 1)


def _lost_lines(earlier: Mask, drawn: Mask) -> Mask:
    """The handles and aerials of `earlier` that `drawn` mostly lacks.

    In a crop they get patches of their own, which look less like the object than shared ones did.
    """
    square = np.ones((THICKEST_LINE + 1,) * 2, np.uint8)
    thin = cv2.morphologyEx(earlier.view(np.uint8), cv2.MORPH_TOPHAT, square)
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(thin)
    is_long = stats[:, 2:4].max(axis=1) >= SHORTEST_LINE
    is_lost = np.bincount(pieces[drawn], minlength=count) < stats[:, cv2.CC_STAT_AREA] / 3
    lost: Mask = (is_long & is_lost)[pieces] & thin.view(bool)
    return lost


def _along(span: slice, position: float) -> float:
    share: float = (position - span.start) / (span.stop - span.start)
    return share


def _scaled(box: Box, old: Size, new: Size) -> Box:
    def span(axis: int) -> slice:
        start, stop = (end * new[axis] / old[axis] for end in (box[axis].start, box[axis].stop))
        start = min(round(start), new[axis] - 1)
        return slice(start, max(round(stop), start + 1))

    return span(0), span(1)
