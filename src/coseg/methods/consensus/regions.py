"""The separate regions of a mask, described so that those of different photos can be compared."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from coseg.core.arrays import Floats, Integers, Mask
from coseg.core.grids import coverage
from coseg.methods.consensus.palette import lattice_nearness
from coseg.methods.consensus.view import View

SPREAD, LIGHTNESS_WEIGHT = 18.0, 0.2
GAP = 11
"""In pixels of the features' image. Closer pieces are one region, such as a leg and its body."""


@dataclass(frozen=True)
class Regions:
    """Some or all of the regions of one photo's mask.

    Attributes
    ----------
    labels : (height, width) uint16
        The number of the region that each pixel is in or beside, or 0.
    numbers : (regions,) integers
    histograms : (regions, colours) float32
        Of their colours, in shares of the whole mask.
    tokens : (regions, width) float32
        The sum of each one's semantic tokens.
    is_wanted : (regions,) bool
        Whether a prompt includes the region.
    """

    labels: Integers
    numbers: Integers
    histograms: Floats
    tokens: Floats
    is_wanted: Mask

    @classmethod
    def of(cls, mask: Mask, view: View, included: Mask) -> Self:
        joined = cv2.dilate(mask.view(np.uint8), np.ones((GAP, GAP), np.uint8))
        count, found = cv2.connectedComponents(joined)
        labels, numbers = found.astype(np.uint16), np.arange(1, count)
        nearness = lattice_nearness(view.features.palette, SPREAD, LIGHTNESS_WEIGHT)
        nearness /= nearness.sum(axis=1, keepdims=True)
        histograms = np.zeros((len(numbers), nearness.shape[1]), np.float32)
        tokens = np.zeros((len(numbers), view.semantic.shape[1]), np.float32)
        for row, number in enumerate(numbers):
            region = mask & (labels == number)
            histograms[row] = (
                np.bincount(view.features.colours[region], None, len(nearness)) @ nearness
            )
            tokens[row] = coverage(region, view.grid).ravel() @ view.semantic
        histograms /= max(1, mask.sum())
        return cls(labels, numbers, histograms, tokens, np.isin(numbers, labels[mask & included]))

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def areas(self) -> Floats:
        """In shares of the whole mask."""
        areas: Floats = self.histograms.sum(axis=1)
        return areas

    def pixels(self) -> Mask:
        """The pixels in and beside them."""
        return np.isin(self.labels, self.numbers, kind="sort")

    def larger_than(self, share: float) -> Self:
        """Those that exceed `share` of the largest."""
        return self._only(self.areas > share * self.areas.max(initial=0))

    def without(self, numbers: Integers) -> Self:
        """All but those of `numbers` that no hint includes."""
        return self._only(self.is_wanted | ~np.isin(self.numbers, numbers))

    def _only(self, rows: Mask) -> Self:
        numbers, is_wanted = self.numbers[rows], self.is_wanted[rows]
        return type(self)(self.labels, numbers, self.histograms[rows], self.tokens[rows], is_wanted)
