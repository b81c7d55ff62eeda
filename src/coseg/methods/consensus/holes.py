"""A label or a print in the colours of the background is no hole.

Colour alone opens both it and a real hole, and their scores are alike. But the tokens of a real
hole resemble the background that shows through it.
"""

import cv2
import numpy as np

from coseg.core.arrays import Floats, Mask
from coseg.core.grids import coverage
from coseg.methods.consensus.affinity import unit
from coseg.methods.consensus.view import View

LIKE_BACKGROUND = 0.5
HALO = 11
"""In pixels of the cut. Patches this near the object resemble it, so they are not compared."""


def without_false_holes(mask: Mask, view: View, scores: Floats, excluded: Mask) -> Mask:
    """Fill each hole that scores as object, is unlike all background, and is not `excluded`."""
    gaps = np.pad(~mask, 1, constant_values=True)
    count, padded = cv2.connectedComponents(gaps.view(np.uint8), connectivity=4)
    outside, pieces = padded[0, 0], padded[1:-1, 1:-1]
    holes = set(range(1, count)) - {outside, *pieces[excluded]}
    if not holes:
        return mask
    near = cv2.dilate((pieces != outside).view(np.uint8), np.ones((HALO, HALO), np.uint8))
    background = view.semantic[coverage(near.view(bool), view.grid).ravel() == 0]
    if len(background) == 0:
        return mask

    def is_false(hole: int) -> bool:
        weights = coverage(pieces == hole, view.grid).ravel() ** 2
        likeness = background @ unit(weights @ view.semantic)
        return bool(weights @ (scores - 0.5) > 0 and likeness.max() < LIKE_BACKGROUND)

    filled: Mask = mask | np.isin(pieces, list(filter(is_false, holes)))
    return filled
