"""The first labels: patches that stand out in their photo and recur in the others."""

from collections.abc import Sequence

import numpy as np

from coseg.core.arrays import Floats, Mask
from coseg.core.grids import frame
from coseg.methods.base import ParallelMap
from coseg.methods.consensus.regression import Labels
from coseg.methods.consensus.view import View

EXEMPLARS = 32
MOST_PARTNERS = 32
FRAME_WEIGHT = 2.0


def first_labels(views: Sequence[View], recurrence: float, parallel: ParallelMap) -> list[Labels]:
    """Label as object the salient patches that reach `recurrence` of the group's typical match."""
    saliences = [view.features.salience.ravel() for view in views]
    margins = [(each - two_means_threshold(each)) / (each.std() + 1e-6) for each in saliences]
    chosen = salient = [margin >= 0 for margin in margins]
    if len(views) > 1:
        exemplars = np.stack(list(map(_exemplars, views[:MOST_PARTNERS], salient)))

        def match(index: int) -> Floats:
            others = exemplars[np.arange(len(exemplars)) != index]
            return _match(views[index], salient[index], others)

        matches = list(parallel(match, range(len(views))))
        pairs = list(zip(matches, salient, strict=True))
        typical = np.median([np.quantile(each[where], 0.8) for each, where in pairs])
        chosen = [where & (each > recurrence * typical) for each, where in pairs]

    labels = []
    for view, seeds, margin in zip(views, chosen, margins, strict=True):
        outer = frame(view.grid).ravel()
        trust = np.where(outer, FRAME_WEIGHT, np.abs(margin).clip(0.1, 1))
        labels.append(Labels((seeds & ~outer).astype(np.float32), trust.astype(np.float32)))
    return labels


def two_means_threshold(values: Floats) -> float:
    """The lowest value of the upper class, by Otsu's criterion (1979) without a histogram."""
    ordered = np.sort(values).astype(np.float64)
    below, sums = np.arange(1, len(ordered)), np.cumsum(ordered)[:-1]
    above = len(ordered) - below
    separation = (sums / below - (ordered.sum() - sums) / above) ** 2 * below * above
    return float(ordered[separation.argmax() + 1])


def _exemplars(view: View, salient: Mask) -> Floats:
    places = np.flatnonzero(salient)
    spread = np.linspace(0, len(places) - 1, EXEMPLARS).astype(int)
    exemplars: Floats = view.semantic[places[spread]]
    return exemplars


def _match(view: View, salient: Mask, exemplars: Floats) -> Floats:
    """Each salient patch's best cosine in the median other photo, shared among like patches."""
    cosines = exemplars.reshape(-1, exemplars.shape[2]) @ view.semantic[salient].T
    best = np.median(cosines.reshape(len(exemplars), EXEMPLARS, -1).max(axis=1), axis=0)
    among = view.by_semantics[:, salient]
    shared: Floats = among @ best / (among.sum(axis=1) + 1e-9)
    return shared
