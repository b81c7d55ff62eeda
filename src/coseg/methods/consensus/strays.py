"""A separate region that is unlike everything in the other photos' masks is a stray.

A linear score also rises on a thing that it never saw, if that looks like an object: the dog among
the sheep. Patch by patch, a stray cannot be told from an unusual part. A region's mean token can.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from coseg.core.arrays import Floats, Integers, Mask
from coseg.core.grids import coverage
from coseg.methods.consensus.affinity import best_cosines, reached_by_others
from coseg.methods.consensus.features import PIXELS_PER_PATCH
from coseg.methods.consensus.view import View

SMALLEST_SHARE = 0.03
STRAY = 0.65
"""A stray recurs under this share of how well the photo's best large region does."""


@dataclass(frozen=True)
class Regions:
    """The regions of one mask. Pieces within a patch of each other, as a leg and its body, are one.

    Attributes
    ----------
    labels : (height, width) integers
        The region that each pixel of the mask is in, from 1.
    tokens : (regions, width) float32
        The sum of each one's semantic tokens.
    is_large : (regions,) bool
        Whether it is more than a speck beside the largest.
    """

    labels: Integers
    tokens: Floats
    is_large: Mask

    @classmethod
    def of(cls, mask: Mask, view: View) -> Self:
        gap = np.ones((round(PIXELS_PER_PATCH**0.5) + 1,) * 2, np.uint8)
        count, joined = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), gap))
        labels, numbers = joined.astype(np.uint16) * mask, range(1, count)
        shares = [coverage(labels == number, view.grid).ravel() for number in numbers]
        tokens = np.array(shares, np.float32).reshape(-1, len(view.semantic)) @ view.semantic
        areas = np.bincount(labels[mask], minlength=count)[1:]
        is_large = areas > SMALLEST_SHARE * areas.max(initial=0)
        return cls(labels, tokens, is_large)


@dataclass(frozen=True)
class RegionTokens:
    """What the masks of a group hold.

    Attributes
    ----------
    photos, wanted
        The tokens of each photo's large regions and whole mask, and of what the user added.
    """

    photos: tuple[Floats, ...] = ()
    wanted: tuple[Floats, ...] = ()

    @classmethod
    def of(cls, sample: Sequence[Regions]) -> Self:
        photos = tuple(
            np.vstack([each.tokens[each.is_large], each.tokens.sum(axis=0)])
            for each in sample
            if len(each.tokens)
        )
        return cls(photos) if len(photos) > 1 else cls()

    def without_strays(self, regions: Regions) -> Mask:
        """The mask of all the regions that recur, or are like one that the user added."""
        if not self.photos or len(regions.tokens) < 2:
            return regions.labels > 0
        recurrence = reached_by_others([best_cosines(regions.tokens, each) for each in self.photos])
        prompted = [best_cosines(regions.tokens, each) for each in self.wanted]
        needed = STRAY * max(0, recurrence[regions.is_large].max())
        is_kept = np.max([recurrence.clip(0), *prompted], axis=0) >= needed
        kept: Mask = np.append(False, is_kept)[regions.labels]
        return kept
