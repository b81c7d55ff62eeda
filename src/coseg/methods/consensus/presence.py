"""Whether a photo shows the group's object, and how far its mask can be trusted."""

import numpy as np

from coseg.arrays import Floats
from coseg.methods.consensus.affinity import unit
from coseg.methods.consensus.view import View

BEST_PATCHES = 0.6
HIGHEST_TYPICAL = 0.8
"""Frames of one video agree more than this, which must not make a new viewpoint look absent."""
NOISE_SCORE = 0.15


def agreement(view: View, scores: Floats, prototypes: Floats) -> float:
    """The upper quartile of the cosines between a photo's best patches and the group's objects.

    The highest cosine is dropped, since it may be the photo's own.
    """
    best = unit(np.maximum(scores - BEST_PATCHES * scores.max(), 0) @ view.meaning)
    cosines = np.sort(prototypes @ best)[: max(1, len(prototypes) - 1)]
    return float(np.quantile(cosines, 0.75)) if len(cosines) else 0.0


def typical_agreement(agreements: list[float]) -> float:
    return float(np.clip(np.median(agreements or 0), 1e-3, HIGHEST_TYPICAL))


def confidence(scores: Floats, shares: Floats, agreement: float) -> float:
    """Mostly the soft overlap of the mask with the scores, which a doubtful region lowers."""
    belief = np.minimum(scores, 1) * (scores > NOISE_SCORE)
    overlap = np.minimum(belief, shares).sum() / (np.maximum(belief, shares).sum() + 1e-6)
    return float(overlap * np.clip(agreement, 0, 1) ** 0.25)
