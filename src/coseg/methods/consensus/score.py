"""The score of a patch, and how a prompt carries over to the other photos.

The group's score follows the majority, and a prompted photo is a minority. So the errors on the
patches that prompts decide are spread to the patches like them, by kernel ridge regression.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from coseg.core.arrays import Floats
from coseg.methods.consensus.view import View

RIDGE = 0.05
MOST_PATCHES = 1024


@dataclass(frozen=True)
class Residual:
    """What to add to the score of any patch, by its likeness to the prompted patches' `keys`."""

    keys: Floats
    weights: Floats

    @classmethod
    def of(cls, prompted: Sequence[tuple[Floats, Floats]], width: float) -> Self:
        """From the keys of patches in each prompted photo, and what should be added to each."""
        keys, errors = (np.concatenate(column) for column in zip(*prompted, strict=True))
        if len(keys) > MOST_PATCHES:
            # The worst errors, and an even spread of the rest to hold what is right in place.
            order, half = np.argsort(-np.abs(errors), kind="stable"), MOST_PATCHES // 2
            rest = order[np.linspace(half, len(keys) - 1, half).astype(int)]
            kept = np.append(order[:half], rest)
            keys, errors = keys[kept], errors[kept]
        kernel = _kernel(keys, keys, width) + RIDGE * np.eye(len(keys), dtype=np.float32)
        return cls(keys.astype(np.float16), np.linalg.solve(kernel, errors))

    def at(self, view: View) -> Floats:
        return _kernel(view.keys, self.keys.astype(np.float32), view.scaling.kernel) @ self.weights


@dataclass(frozen=True)
class Score:
    """The group's linear score, with what prompts add to it."""

    coefficients: Floats
    residuals: tuple[Residual, ...] = ()

    def at(self, view: View) -> Floats:
        return sum((each.at(view) for each in self.residuals), view.scores(self.coefficients))


def _kernel(first: Floats, second: Floats, width: float) -> Floats:
    similarity: Floats = np.exp((first @ second.T - 1) / np.float32(width))
    return similarity
