"""How a hint carries over to the other photos.

The group's score follows the majority, and a hinted photo is a minority. So the errors on the
patches that hints decide are spread to the patches like them, by kernel ridge regression.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from coseg.arrays import Floats
from coseg.methods.consensus.view import View

WIDTH, RIDGE = 0.3, 0.05
MOST_PATCHES = 1024


@dataclass(frozen=True)
class Correction:
    """What to add to the score of any patch, by its likeness to the hinted patches' `keys`."""

    keys: Floats
    weights: Floats

    @classmethod
    def of(cls, hinted: Sequence[tuple[Floats, Floats]]) -> Self:
        """From the keys of patches in each hinted photo, and what should be added to each."""
        keys, errors = (np.concatenate(column) for column in zip(*hinted, strict=True))
        if len(keys) > MOST_PATCHES:
            # The worst errors, and an even spread of the rest to hold what is right in place.
            order, half = np.argsort(-np.abs(errors), kind="stable"), MOST_PATCHES // 2
            rest = order[np.linspace(half, len(keys) - 1, half).astype(int)]
            kept = np.append(order[:half], rest)
            keys, errors = keys[kept], errors[kept]
        kernel = _kernel(keys, keys) + RIDGE * np.eye(len(keys), dtype=np.float32)
        return cls(keys.astype(np.float16), np.linalg.solve(kernel, errors))

    def at(self, view: View) -> Floats:
        return _kernel(view.keys, self.keys.astype(np.float32)) @ self.weights


@dataclass(frozen=True)
class Score:
    """The group's linear score, with what hints add to it."""

    coefficients: Floats
    corrections: tuple[Correction, ...] = ()

    def at(self, view: View) -> Floats:
        return sum((each.at(view) for each in self.corrections), view.scores(self.coefficients))


def _kernel(first: Floats, second: Floats) -> Floats:
    similarity: Floats = np.exp((first @ second.T - 1) / np.float32(WIDTH))
    return similarity
