"""What hints say of their own photos, and how that carries over to the others.

A linear score follows the majority, and one hinted photo is a minority. So the score's error on
the hinted patches is also spread, by kernel regression, to like patches in every photo.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from coseg.arrays import Floats, Integers
from coseg.methods.consensus.view import View
from coseg.vision.resize import coverage

KERNEL_WIDTH = 0.5
KERNEL_RIDGE = 0.1
MOST_PATCHES = 1024
CLICK_LIKENESS = 0.6
ANCHORS = 0


@dataclass(frozen=True)
class Known:
    """The patches of a photo that its hint decides, and how much of each is object."""

    places: Integers
    shares: Floats

    def imposed(self, scores: Floats) -> Floats:
        scores = scores.copy()
        scores[self.places] = self.shares
        return scores


def known_patches(view: View, scores: Floats) -> Known:
    """An example decides every patch. A point decides the like patches around it that are wrong."""
    hint, (rows, columns) = view.hint, view.grid
    if hint and hint.mask is not None:
        return Known(np.arange(len(scores)), coverage(hint.mask, view.grid).ravel())
    shares = np.zeros_like(scores)
    claimed = np.full_like(scores, CLICK_LIKENESS)
    for points, wanted in ((hint.include, True), (hint.exclude, False)) if hint else ():
        for x, y in points:
            place = int(y * rows) * columns + int(x * columns)
            likeness = view.keys @ view.keys[place]
            candidates = (likeness > claimed) & ((scores > 0.5) != wanted)
            candidates[place] = True
            _, parts = cv2.connectedComponents(candidates.reshape(view.grid).view(np.uint8))
            region = parts.ravel() == parts.flat[place]
            shares[region], claimed[region] = wanted, likeness[region]
    places = np.flatnonzero(claimed > CLICK_LIKENESS)
    return Known(places, shares[places])


@dataclass(frozen=True)
class Lessons:
    """Hinted patches, and the weight with which each corrects the scores of its like."""

    keys: Floats
    weights: Floats

    @classmethod
    def learn(cls, hinted: Sequence[tuple[View, Known, Floats]]) -> Self:
        """From each hinted photo with its known patches and the scores that it has without them."""
        if not hinted:
            return cls(np.zeros((0, 0), np.float32), np.zeros(0, np.float32))
        keys = np.vstack([view.keys[known.places] for view, known, _ in hinted])
        errors = np.hstack([k.shares - scores[k.places].clip(0, 1) for _, k, scores in hinted])
        if len(keys) > MOST_PATCHES:
            worst = np.argsort(-np.abs(errors), kind="stable")
            half = MOST_PATCHES // 2
            spread = np.linspace(half, len(keys) - 1, half).astype(int)
            kept = np.concatenate([worst[:half], worst[spread]])
            keys, errors = keys[kept], errors[kept]
        kernel = _kernel(keys, keys) + KERNEL_RIDGE * np.eye(len(keys), dtype=np.float32)
        return cls(keys, np.linalg.solve(kernel, errors))

    def correct(self, view: View, scores: Floats) -> Floats:
        if len(self.keys) == 0:
            return scores
        return scores + _kernel(view.keys, self.keys) @ self.weights


def _kernel(first: Floats, second: Floats) -> Floats:
    similarity: Floats = np.exp((first @ second.T - 1) / np.float32(KERNEL_WIDTH))
    return similarity
