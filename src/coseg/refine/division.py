"""Dividing a finished mask into instances, also where they touch.

SAM is clicked all over the mask, and its surest answers tile it. That alone would also break one
object into its parts, so pieces are joined again where SAM sees one whole, and they are unlike each
other as parts are, and not alike as instances are.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from coseg.core.arrays import Floats, Mask
from coseg.networks.sam2.predictor import Embedding, Sam
from coseg.refine.sam_prompts import around, inner_points, stability
from coseg.vision.regions import regions_of
from coseg.vision.scores import jaccard

MOST_CLICKS = 300
INSIDE, NEW, SURE = 0.7, 0.6, 1.1
"""A piece lies this far in the mask, is this far clear of surer ones, and has this `merit`."""
SIZE_WEIGHT, LEFTOVER = 0.1, 0.2
WHOLE, DISTINCT = 0.88, 1.66
"""Pieces are one object if a better answer overlaps them by the first number, unless their mean
quality and their mean likeness add up to the second."""

Signature = Callable[[Mask], Floats]
"""Gives a unit vector for what a mask shows."""


class Piece(NamedTuple):
    """Part of the mask, with SAM's `quality` for it, and a `merit` that adds how crisp it is."""

    mask: Mask
    quality: float = 0.5
    merit: float = 0.0


def divide(sam: Sam, embedding: Embedding, mask: Mask, signature: Signature) -> list[Mask]:
    """The core of each instance in `mask`, which is on the grid of SAM's logits."""
    pieces = _tiling(mask, list(_answers(sam, embedding, mask)))
    regions = regions_of(mask)
    for scope in [mask, *regions] if len(regions) > 1 else regions:
        within = [each for each in pieces if scope[each.mask].mean() > 0.5]
        if len(within) > 1 and _are_parts(sam, embedding, within, scope, signature):
            pieces = [*(each for each in pieces if scope[each.mask].mean() <= 0.5), Piece(scope)]
    return [each.mask for each in pieces] or [mask]


def _answers(sam: Sam, embedding: Embedding, mask: Mask) -> Iterator[Piece]:
    """Click the deepest point that no small, sure answer covers yet, until slivers are left."""
    left = mask.copy()
    for _ in range(MOST_CLICKS):
        if not cv2.erode(left.view(np.uint8), np.ones((3, 3), np.uint8)).any():
            return
        [click] = inner_points(left, 1)
        logits, qualities = sam.decode(embedding, [click])
        found, merits = logits > 0, qualities + stability(logits) / 2
        areas = found.sum(axis=(1, 2))
        inside = (found & mask).sum(axis=(1, 2)) / (areas + 1)
        usable = np.flatnonzero((inside > INSIDE) & (merits > SURE))
        yield from (Piece(found[k] & mask, qualities[k], merits[k]) for k in usable)
        left &= ~found[
            usable[areas[usable].argmin()] if len(usable) else (merits * inside).argmax()
        ]
        centre = int(click[0] * mask.shape[1]), int(click[1] * mask.shape[0])
        cv2.circle(left.view(np.uint8), centre, 3, (0,), cv2.FILLED)


def _tiling(mask: Mask, answers: list[Piece]) -> list[Piece]:
    """The surest answers that do not overlap, and any large region that none of them explains."""
    pieces, left = [], mask.copy()
    for each in sorted(answers, key=lambda a: -a.merit - SIZE_WEIGHT * np.log(a.mask.sum())):
        if left[each.mask].mean() > NEW:
            pieces.append(each._replace(mask=each.mask & left))
            left &= ~each.mask
    least = LEFTOVER * max((each.mask.sum() for each in pieces), default=0)
    thick = cv2.morphologyEx(left.view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    return pieces + [Piece(each) for each in regions_of(thick.view(bool)) if each.sum() > least]


def _are_parts(
    sam: Sam, embedding: Embedding, pieces: list[Piece], whole: Mask, signature: Signature
) -> bool:
    areas = np.array([each.mask.sum() for each in pieces], float)
    vectors = np.array([signature(each.mask) for each in pieces])
    pairs = np.outer(areas, areas) * (1 - np.eye(len(pieces)))
    quality = np.average([each.quality for each in pieces], weights=areas)
    if np.average(vectors @ vectors.T, weights=pairs) + quality >= DISTINCT:
        return False
    answers = zip(*sam.decode(embedding, around(whole)), strict=True)
    return any(jaccard(logits > 0, whole) > WHOLE and own > quality for logits, own in answers)
