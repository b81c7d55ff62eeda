"""The score of a patch, and how a correction carries over to the other photos.

The group's score follows the majority, and a corrected photo is a minority. So the errors on the
corrected patches are spread to the patches like them, by kernel ridge regression. The patches that
the user left alone have no error, which holds their like in place.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coseg.core.arrays import Floats
from coseg.methods.consensus.view import View

RIDGE = 0.05
LEAST_CHANGE = 0.1


@dataclass(frozen=True)
class Residual:
    """What to add to the score of any patch, by its likeness to the corrected photo's `keys`.

    A photo is left exactly as it was, unless that changes `least_change` of its object. A
    correction that only removed cannot add, and the reverse: `direction` is then -1, or 1.
    """

    keys: Floats
    weights: Floats
    least_change: float = 0
    direction: int = 0

    @classmethod
    def of(cls, keys: Floats, errors: Floats, width: float) -> Self:
        """From the keys of a corrected photo's patches, and what should be added to each."""
        kernel = _kernel(keys, keys, width) + RIDGE * np.eye(len(keys), dtype=np.float32)
        direction = int((errors > 0).any()) - int((errors < 0).any())
        weights = np.linalg.solve(kernel, errors)
        return cls(keys.astype(np.float16), weights, LEAST_CHANGE, direction)

    def added_to(self, scores: Floats, view: View) -> Floats:
        likeness = _kernel(view.keys, self.keys.astype(np.float32), view.scaling.kernel)
        change = likeness @ self.weights
        taught = scores + change * (self.direction * change >= 0)
        before, after = scores > 0.5, taught > 0.5
        is_slight = np.sum(before ^ after) < self.least_change * np.sum(before | after).clip(1)
        return scores if is_slight else taught


@dataclass(frozen=True)
class Score:
    """The group's linear score, with what corrections add to it."""

    coefficients: Floats
    residuals: tuple[Residual, ...] = ()

    def at(self, view: View) -> Floats:
        scores = view.scores(self.coefficients)
        for residual in self.residuals:
            scores = residual.added_to(scores, view)
        return scores


def _kernel(first: Floats, second: Floats, width: float) -> Floats:
    similarity: Floats = np.exp((first @ second.T - 1) / np.float32(width))
    return similarity
