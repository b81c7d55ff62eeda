"""A separate region that is unlike everything in the other photos' masks is a stray.

A linear score also rises on a thing that it never saw, if that looks like an object: the dog among
the sheep. Patch by patch, a stray cannot be told from an unusual part. A region's mean token can.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from coseg.core.arrays import Floats
from coseg.methods.consensus.affinity import best_cosines, reached_by_others
from coseg.methods.consensus.regions import Regions

SMALLEST_SHARE = 0.03
COMMON = 0.75
"""A thing recurs as well as it does in the photo at this quantile."""
STRAY = 0.65


@dataclass(frozen=True)
class RegionTokens:
    """What the masks of a group hold.

    Attributes
    ----------
    photos, wanted
        The tokens of each photo's large regions and whole mask, and of prompted regions.
    """

    photos: tuple[Floats, ...] = ()
    wanted: tuple[Floats, ...] = ()

    @classmethod
    def of(cls, sample: Sequence[Regions]) -> Self:
        photos = tuple(
            np.vstack([each.larger_than(SMALLEST_SHARE).tokens, each.tokens.sum(axis=0)])
            for each in sample
            if len(each)
        )
        wanted = tuple(each.tokens[each.is_wanted] for each in sample if each.is_wanted.any())
        return cls(photos, wanted) if len(photos) > 1 else cls()

    def without_strays(self, regions: Regions) -> Regions:
        """All but the regions that recur far less than the photo's best large one."""
        if not self.photos or len(regions) < 2:
            return regions
        needed = STRAY * self._recurrence(regions.larger_than(SMALLEST_SHARE)).max()
        prompted = [best_cosines(regions.tokens, each) for each in self.wanted]
        is_stray = np.max([self._recurrence(regions), *prompted], axis=0) < needed
        return regions.without(regions.numbers[is_stray])

    def _recurrence(self, regions: Regions) -> Floats:
        matches = [best_cosines(regions.tokens, each) for each in self.photos]
        return reached_by_others(matches, COMMON).clip(0)
