"""What a hint says of its own photo's patches, and how that carries over to the other photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from coseg.arrays import Floats, Integers
from coseg.methods.base import ParallelMap
from coseg.methods.consensus.regression import Labels
from coseg.methods.consensus.view import View
from coseg.vision.resize import coverage

HINT_TRUST = 10.0
POINT_LIKENESS = 0.7
POINT_REACH = 0.15
CORE_LIKENESS = 0.9
KERNEL_WIDTH, KERNEL_RIDGE = 0.25, 0.1
MOST_PATCHES = 1024


@dataclass(frozen=True)
class Known:
    """The patches of a photo that its hint decides, and how much of each is object."""

    places: Integers
    shares: Floats

    def scores(self, scores: Floats) -> Floats:
        scores = scores.copy()
        scores[self.places] = self.shares
        return scores

    def labels(self, labels: Labels) -> Labels:
        trust = np.full_like(labels.shares, labels.trust)
        trust[self.places] = HINT_TRUST
        return Labels(self.scores(labels.shares), trust)


def from_example(view: View) -> Known | None:
    if view.hint is None or view.hint.mask is None:
        return None
    shares = coverage(view.hint.mask, view.grid).ravel()
    return Known(np.arange(len(shares)), shares)


def from_points(view: View, scores: Floats) -> Known | None:
    """Each point decides the like patches around it that `scores` gets wrong in the same way.

    Patches of which the scores are far surer are left alone, and so are their look-alikes: a point
    on a halo must not take the object with it.
    """
    if view.hint is None or view.hint.mask is not None:
        return None
    rows, columns = view.grid
    shares, claims = np.zeros_like(scores), np.full_like(scores, POINT_LIKENESS)
    for points, wanted in ((view.hint.include, 1), (view.hint.exclude, 0)):
        wrongness = 0.5 - scores if wanted else scores - 0.5
        for x, y in points:
            place = int(y * rows) * columns + int(x * columns)
            likeness = view.keys @ view.keys[place]
            core = wrongness > wrongness[place] + POINT_REACH
            core_likeness = (view.keys @ view.keys[core].T).max(axis=1, initial=0)
            alike = likeness > np.maximum(claims, CORE_LIKENESS * core_likeness)
            candidates = alike & ~core & (wrongness > min(0, wrongness[place] - 0.1))
            candidates[place] = True
            _, parts = cv2.connectedComponents(candidates.reshape(view.grid).view(np.uint8))
            region = parts.ravel() == parts.flat[place]
            shares[region], claims[region] = wanted, likeness[region]
    places = np.flatnonzero(claims > POINT_LIKENESS)
    return Known(places, shares[places])


def carry_over(
    views: Sequence[View],
    labels: Sequence[Labels],
    known: Mapping[int, Known],
    parallel: ParallelMap,
) -> list[Labels]:
    """Correct every photo's labels where it resembles hinted patches whose labels were wrong.

    The group's score follows the majority, and a hinted photo is a minority. So the errors on the
    known patches are first spread to the others, by kernel ridge regression.
    """
    if not any(len(each.places) for each in known.values()):
        return list(labels)
    keys = np.vstack([views[index].keys[each.places] for index, each in known.items()])
    errors = np.hstack([k.shares - labels[index].shares[k.places] for index, k in known.items()])
    if len(keys) > MOST_PATCHES:
        # The worst errors, and an even spread of the rest to hold what is right in place.
        order, half = np.argsort(-np.abs(errors), kind="stable"), MOST_PATCHES // 2
        kept = np.append(order[:half], order[np.linspace(half, len(keys) - 1, half).astype(int)])
        keys, errors = keys[kept], errors[kept]
    ridge = KERNEL_RIDGE * np.eye(len(keys), dtype=np.float32)
    weights = np.linalg.solve(_kernel(keys, keys) + ridge, errors)

    def correct(index: int) -> Labels:
        shares = labels[index].shares + _kernel(views[index].keys, keys) @ weights
        corrected = Labels(shares.clip(0, 1), labels[index].trust)
        return known[index].labels(corrected) if index in known else corrected

    return list(parallel(correct, range(len(views))))


def _kernel(first: Floats, second: Floats) -> Floats:
    similarity: Floats = np.exp((first @ second.T - 1) / np.float32(KERNEL_WIDTH))
    return similarity
