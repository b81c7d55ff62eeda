"""Where the object has the same colours in all photos, a region in other colours is a look-alike.

The tokens say what a thing is and hardly what colour it has, so they cannot tell two teams apart.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from coseg.core.arrays import Floats
from coseg.methods.consensus.affinity import best_cosines, reached_by_others
from coseg.methods.consensus.regions import Regions

SMALLEST_SHARE = 0.1
FEWEST_PHOTOS = 4
RARE = 0.25
"""Colours recur as well as they do in the photo at this quantile."""
SAME_COLOURS = 0.85


@dataclass(frozen=True)
class RegionColours:
    """The colours of a group's large regions. Empty if its object varies in colour.

    Attributes
    ----------
    photos, wanted
        The histograms of each photo's regions, and of those that prompts include.
    typical
        How well the best region of a photo usually recurs.
    """

    photos: tuple[Floats, ...] = ()
    wanted: tuple[Floats, ...] = ()
    typical: float = 1.0

    @classmethod
    def of(cls, sample: Sequence[Regions]) -> Self:
        large = [each.larger_than(SMALLEST_SHARE) for each in sample]
        photos = tuple(each.histograms for each in large if len(each))
        if len(photos) < FEWEST_PHOTOS:
            return cls()
        typical = float(np.median([_recurrence(each, photos).max() for each in photos]))
        wanted = tuple(each.histograms[each.is_wanted] for each in large if each.is_wanted.any())
        return cls(photos, wanted, typical) if typical >= SAME_COLOURS else cls()

    def without_look_alikes(self, regions: Regions) -> Regions:
        """All but the large regions whose colours recur far less than the photo's best one's."""
        large = regions.larger_than(SMALLEST_SHARE)
        if not self.photos or len(large) < 2:
            return regions
        recurrence = _recurrence(own := large.histograms, self.photos)
        needed = SAME_COLOURS * min(recurrence.max(), self.typical)
        # A part that touches the rest in most views has no region there, but its colours do.
        found = [np.minimum(own, each.sum(axis=0)).sum(axis=1) for each in self.photos]
        as_part = reached_by_others(found, RARE) / large.areas
        prompted = [_match(own, each) for each in self.wanted]
        is_other = np.max([recurrence, as_part, *prompted], axis=0) < needed
        return regions.without(large.numbers[is_other])


def _recurrence(histograms: Floats, photos: Sequence[Floats]) -> Floats:
    return reached_by_others([_match(histograms, each) for each in photos], RARE)


def _match(histograms: Floats, others: Floats) -> Floats:
    """Each histogram's best Bhattacharyya coefficient with one of `others`."""
    return best_cosines(np.sqrt(histograms), np.sqrt(others))
