"""What is learned from a group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from coseg.core.arrays import Floats
from coseg.methods.adaptive.candidates import overlaps
from coseg.methods.adaptive.features import Features
from coseg.methods.adaptive.regions import Regions, Vocabulary, similarities
from coseg.vision.histograms import normalised

CONTRAST = 0.7
"""The weight, in a match, of confusion with the backgrounds."""


@dataclass(frozen=True)
class Exemplars:
    """The histograms of the simple photos' segments and backgrounds, each ``(photos, bins)``."""

    inside: Floats
    outside: Floats

    @classmethod
    def of(cls, photos: Sequence[Regions]) -> Self:
        return cls(
            np.stack([photo.inside[0] for photo in photos]),
            np.stack([photo.outside[0] for photo in photos]),
        )

    def match(self, regions: Regions) -> Floats:
        """Each candidate's similarity to each exemplar, less their confusion with the backgrounds.

        Similarity alone favours large regions, whose histograms hold a little of everything. So a
        candidate loses for resembling the exemplar's background, and for leaving out what
        resembles the exemplar.
        """
        confusion = similarities(regions.inside, self.outside)
        confusion += similarities(regions.outside, self.inside)
        return similarities(regions.inside, self.inside) - CONTRAST * confusion


def margins(photo: Features, match: Floats) -> Floats:
    """By how much a photo's segment matches each exemplar better than its other candidates do.

    The less a candidate overlaps the segment, the more it counts. Returns ``(exemplars, 5)``.
    """
    rivalry = 1 - overlaps(photo.candidates, photo.sizes)[0]
    return np.tensordot(normalised(rivalry), match[0] - match, 1)


@dataclass(frozen=True)
class AdaptiveModel:
    """All that a further photo needs.

    Attributes
    ----------
    weights : (5,) floats that sum to 1, in the order of `regions.FEATURES`
    confidences : (exemplars,) floats, from Algorithm 1
    odds : (bins,) floats, from `cosaliency.word_odds`
    """

    vocabulary: Vocabulary
    exemplars: Exemplars
    weights: Floats
    confidences: Floats
    odds: Floats
