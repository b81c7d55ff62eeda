"""Handles, rotors and legs: parts so thin that the score of their patches stays low."""

import cv2
import numpy as np

from coseg.core.arrays import Array, Floats, Mask
from coseg.core.grids import coverage, frame, resize
from coseg.methods.consensus.colour_cut import ColourCut
from coseg.methods.consensus.view import View

UNLIKE, ALIKE = 0.2, 0.45
"""Of the way from the background's likeness to the object's: sure background, and a part."""
LEAST_CONTRAST = 8.0
CONTRAST_OVER_TEXTURE = 4.0
# In pixels of the features' image, ten of which span a patch.
RIM, TOUCHING, STICKING_OUT, THICKEST, SURROUNDINGS = 1.5, 3.0, 7.0, 11, 61


def with_thin_parts(mask: Mask, view: View, cutter: ColourCut) -> Mask:
    """`mask` and the lines that stick out of it, unless excluded or out of the frame.

    Patches near an object resemble it whatever they hold, so likeness alone proves nothing. A line
    must also stand out from a background that is far plainer than the line is strong.
    """
    if not mask.any():
        return mask
    likeness = resize(_likeness(mask, view), cutter.size)
    background = (likeness < UNLIKE) & ~mask
    distance = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)
    difference, texture = _against_background(view.features.image, background)
    # The barrier alone would fill a loop, and the difference alone would take the scenery's edges.
    contrast = np.minimum(cutter.barrier(background), difference) * (distance >= RIM)
    # Half of the nearest peak is where a blurred line ends.
    lines = contrast > np.maximum(LEAST_CONTRAST + texture / 2, 0.45 * _widen(contrast))
    count, parts = cv2.connectedComponents(lines.view(np.uint8))
    places = np.nonzero(lines)

    def total(values: Array) -> Array:
        return np.bincount(parts[places], values[places], count)

    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (THICKEST, THICKEST))
    is_part = (
        (total(distance <= TOUCHING) > 0)
        & (total(distance - STICKING_OUT) > 0)
        & (total(cv2.erode(lines.view(np.uint8), disc)) == 0)
        & (total(cutter.discs(view.prompts, is_object=False) | frame(cutter.size)) == 0)
        & (total(likeness - ALIKE) > 0)
        & (total(contrast - CONTRAST_OVER_TEXTURE * texture) > 0)
    )
    added = is_part[parts]
    joined: Mask = mask | added | (_widen(added.view(np.uint8)).view(bool) & (distance < RIM))
    return joined


def _likeness(mask: Mask, view: View) -> Floats:
    """Each patch's best cosine to the object's patches: 1 on it, and 0 for typical background."""
    shares = coverage(mask, view.grid).ravel()
    cosines = (view.semantic @ view.tokens_on(shares).T).max(axis=1)
    typical = np.median(cosines[shares == shares.min()])
    likeness: Floats = (cosines - typical) / (1.001 - typical)
    return likeness.reshape(view.grid)


def _against_background(image: Array, background: Mask) -> tuple[Floats, Floats]:
    """How far each pixel is from the background's mean colour nearby, and how rough that is."""
    ranges = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    weights, window = background.astype(np.float32), (SURROUNDINGS, SURROUNDINGS)
    total = cv2.blur(weights, window) + 1e-6
    channels = cv2.split(image)
    *means, texture = (
        cv2.blur(each * weights, window) / total
        for each in (*channels, np.max(cv2.split(ranges), axis=0))
    )
    difference = np.abs(np.subtract(channels, means)).max(axis=0)
    return difference, np.where(total > 0.02, texture + 2, np.inf).astype(np.float32)


def _widen(values: Array) -> Array:
    return cv2.dilate(values, np.ones((3, 3), np.uint8))
