"""Whether a photo shows the group's object, and how far its mask can be trusted."""

import numpy as np

from coseg.core.arrays import Floats
from coseg.methods.consensus.affinity import reached_by_others, unit
from coseg.methods.consensus.view import View

BEST_PATCHES = 0.6
HIGHEST_TYPICAL = 0.8
"""Frames of one video agree more than this, which must not make a new viewpoint look absent."""
LOWEST_TYPICAL = 0.25
"""Photos of one class agree by 0.4 and more, and unrelated ones by about 0.1."""
NOISE_SCORE = 0.15


def agreement(view: View, scores: Floats, prototypes: Floats) -> float:
    """The upper quartile of the cosines between the group's objects and a photo's likest part.

    A part is enough: a peacock has a bird's head.
    """
    if scores.max() <= 0 or len(prototypes) == 0:
        return 0.0
    best = view.semantic[scores > BEST_PATCHES * scores.max()]
    order = np.argsort(np.median(best @ prototypes.T, axis=1), kind="stable")
    part = unit(best[order[-max(3, len(best) // 4) :]].mean(axis=0))
    return float(reached_by_others(prototypes @ part))


def typical_agreement(agreements: list[float]) -> float:
    return float(np.clip(np.median(agreements or 0), 1e-3, HIGHEST_TYPICAL))


def confidence(
    view: View, scores: Floats, shares: Floats, prototypes: Floats, typical: float
) -> float:
    """The soft overlap of the mask with the scores, which a doubtful region lowers.

    It is lower in a group that agrees little, and where some of the mask recurs much less than the
    rest, as a bicycle does under its rider.
    """
    if len(prototypes) == 0:  # No photo showed an object, so the mask is only a last resort.
        return 0.0
    belief = np.minimum(scores, 1) * (scores > NOISE_SCORE)
    recurrence = np.median(view.tokens_on(shares) @ prototypes.T, axis=1)
    unevenness = recurrence.std() / max(recurrence.mean(), 0.05)
    discount = np.exp(-unevenness) * (typical / HIGHEST_TYPICAL) ** 0.25
    return float(soft_overlap(belief, shares) * discount)


def soft_overlap(first: Floats, second: Floats) -> float:
    return float(np.minimum(first, second).sum() / (np.maximum(first, second).sum() + 1e-6))
