"""Which photos are simple (section III-A)."""

import numpy as np
from scipy.stats import rankdata

from coseg.core.arrays import Floats, Integers

WINDOWS = 10
AGREEING_WINDOWS = 8


def region_count(levels: Integers) -> int:
    """Equation 1: the regions of all ``(levels, height, width)`` labellings. Fewer is simpler."""
    return int((levels.max(axis=(1, 2)) + 1).sum())


def window_focus(windows: Integers, size: tuple[int, ...]) -> float:
    """Equation 2: how far windows agree, less the share of the picture that they cover.

    From -1 to 1; higher is simpler.
    """
    votes = np.zeros(size[:2], np.uint8)
    for top, left, bottom, right in windows:
        votes[top:bottom, left:right] += 1
    covered = np.count_nonzero(votes)
    return float(np.count_nonzero(votes >= AGREEING_WINDOWS) / covered - covered / votes.size)


def simple_to_complex(region_counts: Integers, focuses: Floats) -> Integers:
    """Equation 4: the photos' indices by the sum of their two ranks, then by region count."""
    ranks = rankdata(region_counts) + rankdata(-focuses)
    order: Integers = np.lexsort((region_counts, ranks))
    return order
