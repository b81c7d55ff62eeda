"""Where the object has the same colours in all photos, a region in other colours is a look-alike.

The tokens say what a thing is and hardly what colour it has, so they cannot tell two teams apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from coseg.arrays import Floats, Integers, Mask
from coseg.methods.consensus.affinity import unit
from coseg.methods.consensus.features import Features
from coseg.vision.palette import lattice_nearness

SPREAD, LIGHTNESS_WEIGHT = 18.0, 0.2
GAP = 11
"""In pixels of the canvas. Closer pieces are one region, such as a leg and its body."""
SMALLEST_SHARE = 0.1
FEWEST_PHOTOS = 4
RARE = 0.25
"""Colours recur as well as they do in the photo at this quantile."""
SAME_COLOURS = 0.85


@dataclass(frozen=True)
class Regions:
    """The large regions of a mask.

    Attributes
    ----------
    labels : (height, width) integers
        Each pixel's row of `histograms`, or -1.
    histograms : (regions, colours) float32
        Of their colours, in shares of the whole mask.
    is_wanted : (regions,) bool
        Whether a hint includes the region.
    """

    labels: Integers
    histograms: Floats
    is_wanted: Mask

    @classmethod
    def of(cls, mask: Mask, features: Features, included: Mask) -> Self:
        joined = cv2.dilate(mask.view(np.uint8), np.ones((GAP, GAP), np.uint8))
        count, found = cv2.connectedComponents(joined)
        pieces, width = np.asarray(found, np.int32), len(features.palette)
        bins = pieces[mask] * width + features.colours[mask]
        counts = np.bincount(bins, minlength=count * width).reshape(count, width)
        areas = counts.sum(axis=1)
        is_large = areas > SMALLEST_SHARE * areas.max()
        nearness = lattice_nearness(features.palette, SPREAD, LIGHTNESS_WEIGHT)
        nearness /= nearness.sum(axis=1, keepdims=True)
        return cls(
            labels=np.where(is_large, np.cumsum(is_large) - 1, -1).astype(np.int16)[pieces],
            histograms=(counts[is_large] @ nearness / max(1, areas.sum())).astype(np.float32),
            is_wanted=np.isin(np.flatnonzero(is_large), pieces[mask & included]),
        )


@dataclass(frozen=True)
class Livery:
    """The colours of a group's regions. Empty if its object varies in colour.

    Attributes
    ----------
    photos, wanted
        The histograms of each photo's regions, and of those that hints include.
    typical
        How well the best region of a photo usually recurs.
    """

    photos: tuple[Floats, ...] = ()
    wanted: tuple[Floats, ...] = ()
    typical: float = 1.0

    @classmethod
    def of(cls, sample: Sequence[Regions]) -> Self:
        photos = tuple(each.histograms for each in sample if len(each.histograms))
        if len(photos) < FEWEST_PHOTOS:
            return cls()
        typical = float(np.median([_recurrence(each, photos).max() for each in photos]))
        wanted = tuple(each.histograms[each.is_wanted] for each in sample if each.is_wanted.any())
        return cls(photos, wanted, typical) if typical >= SAME_COLOURS else cls()

    def look_alikes(self, regions: Regions) -> Mask:
        """The pixels in and around the regions that recur far less than the photo's best one."""
        own, is_other = regions.histograms, np.zeros_like(regions.is_wanted)
        if self.photos and len(own) > 1:
            recurrence = _recurrence(own, self.photos)
            needed = SAME_COLOURS * min(recurrence.max(), self.typical)
            # A part that touches the rest in most views has no region there, but its colours do.
            found = [np.minimum(own, each.sum(axis=0)).sum(axis=1) for each in self.photos]
            matches = [_rare(found) / own.sum(axis=1), *(_match(own, each) for each in self.wanted)]
            is_other = (np.max([recurrence, *matches], axis=0) < needed) & ~regions.is_wanted
        pixels: Mask = np.append(is_other, False)[regions.labels]
        return pixels


def _recurrence(histograms: Floats, photos: Sequence[Floats]) -> Floats:
    return _rare([_match(histograms, each) for each in photos])


def _match(histograms: Floats, others: Floats) -> Floats:
    """Each histogram's best Bhattacharyya coefficient with one of `others`."""
    best: Floats = (unit(np.sqrt(histograms)) @ unit(np.sqrt(others)).T).max(axis=1)
    return best


def _rare(by_photo: Sequence[Floats]) -> Floats:
    """What nearly every photo reaches. The best is dropped, since it may be the region's own."""
    reached: Floats = np.quantile(np.sort(by_photo, axis=0)[:-1], RARE, axis=0)
    return reached
