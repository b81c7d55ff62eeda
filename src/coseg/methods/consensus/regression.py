"""The group's one linear score, learned from the labels that its photos have so far."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coseg.core.arrays import Floats
from coseg.methods.base import ParallelMap
from coseg.methods.consensus.affinity import unit
from coseg.methods.consensus.view import View

BALANCE = 0.35
AGREEMENT_POWER = 4


@dataclass(frozen=True)
class Labels:
    """How much of each patch of a photo is object, and how far that is trusted."""

    shares: Floats
    trust: Floats | float = 1.0
    is_sure: bool = False
    """Whether the photo counts in full, however little it agrees with the others."""


def prototypes(views: Sequence[View], labels: Sequence[Labels]) -> Floats:
    """The mean token of each photo's object, at unit length; zero where there is none."""
    pairs = zip(views, labels, strict=True)
    return unit(np.stack([each.shares @ view.semantic for view, each in pairs]))


class Regression:
    """Weighted ridge regression from patches to labels.

    A photo weighs more the more its object resembles the others' (after Meng et al., 2013), and
    the smaller of object and background is partly weighted up.
    """

    def __init__(
        self, views: Sequence[View], labels: Sequence[Labels], ridge: float, parallel: ParallelMap
    ) -> None:
        objects = prototypes(views, labels)
        agreement = np.maximum(objects @ objects.sum(axis=0) - 1, 0) + 1e-3
        agreement = (agreement / agreement.max()) ** AGREEMENT_POWER
        agreement[[each.is_sure for each in labels]] = 1
        share = np.clip(np.concatenate([each.shares for each in labels]).mean(), 1e-3, 1 - 1e-3)
        extra = ((1 - share) / share) ** BALANCE - 1
        weights = [
            photo * each.trust * (1 + extra * each.shares)
            for photo, each in zip(agreement, labels, strict=True)
        ]
        total = sum(each.sum() for each in weights)
        self._weights = [np.asarray(each / total, np.float32) for each in weights]
        self._inputs = [view.inputs for view in views]

        covariance = np.eye(self._inputs[0].shape[1], dtype=np.float32) * np.float32(ridge)
        for part in parallel(_weighted_gram, self._inputs, self._weights):
            covariance += part
        self._covariance = covariance

    def solve(self, labels: Sequence[Labels]) -> Floats:
        """The coefficients."""
        photos = zip(self._inputs, self._weights, labels, strict=True)
        return np.linalg.solve(self._covariance, sum((w * y.shares) @ x for x, w, y in photos))

    def solve_without_each(self, labels: Sequence[Labels]) -> Floats:
        """For each photo, the coefficients that the other photos alone would teach.

        A photo that is scored without its own labels cannot confirm its own mistakes. Leaving it
        out is one Newton step from the joint solution.
        """
        joint = self.solve(labels)
        if len(labels) == 1:
            return joint[None]
        photos = zip(self._inputs, self._weights, labels, strict=True)
        pulls = np.stack([(w * (y.shares - x @ joint)) @ x for x, w, y in photos])
        return joint - np.linalg.solve(self._covariance, pulls.T).T


def _weighted_gram(inputs: Floats, weights: Floats) -> Floats:
    scaled = inputs * np.sqrt(weights)[:, None]
    return scaled.T @ scaled
