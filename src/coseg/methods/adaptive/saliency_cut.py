"""SaliencyCut (Cheng, Mitra, Huang, Torr and Hu, 2015): GrabCut that starts from saliency."""

import cv2
import numpy as np

from coseg.core.arrays import Array, Floats, Mask, Picture
from coseg.vision.graphcut import contrast_links, cut
from coseg.vision.mixture import fit_mixture

SURE_BACKGROUND, SURE_OBJECT = 0.1, 0.9
COMPONENTS = 5
SMOOTHNESS = 25
ROUNDS = 4
FIRST_CUTS = 3
BAND = 4
MINOR = 0.1


def saliency_cut(picture: Picture, saliency: Floats) -> Mask:
    """Cut out what is salient. The mask may be empty.

    The first cuts are free between the two sure levels of `saliency`, ``(height, width)`` from 0
    to 1. Each later round frees a band around the outline, so that the mask can grow and shrink.
    """
    lab = cv2.cvtColor(picture, cv2.COLOR_RGB2Lab)
    links = contrast_links(lab)
    mask, possible = saliency > SURE_OBJECT, saliency >= SURE_BACKGROUND
    sure = mask
    weights: Array = saliency * possible
    for cuts in (FIRST_CUTS, *[1] * (ROUNDS - 1)):
        for _ in range(cuts):
            preference = np.where(sure, np.float32(np.inf), np.float32(-np.inf))
            free = possible & ~sure
            preference[free] = colour_odds(lab, weights, lab[free])
            before, mask = mask, cut(preference, links, SMOOTHNESS)
            weights = mask
            if np.count_nonzero(mask != before) <= mask.size // 2000:
                break
        weights = mask = major_parts(mask)
        sure, possible = ~_grown(~mask, BAND), _grown(mask, BAND)
    return mask


def colour_odds(image: Array, belonging: Array, colours: Array) -> Floats:
    """The log odds that `colours` are the object's, given how far each pixel belongs to it."""
    others = ~belonging if belonging.dtype == bool else 1 - belonging
    inside, outside = (
        fit_mixture(image, COMPONENTS, each, rounds=1) for each in (belonging, others)
    )
    return inside.log_likelihood(colours) - outside.log_likelihood(colours)


def major_parts(mask: Mask) -> Mask:
    """The mask without the parts that are much smaller than its largest."""
    _, parts, statistics, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = statistics[:, cv2.CC_STAT_AREA]
    kept: Mask = (areas >= MINOR * areas[1:].max(initial=0))[parts]
    return mask & kept


def _grown(mask: Mask, radius: int) -> Mask:
    """The pixels within `radius` of the mask."""
    disk = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    return cv2.dilate(mask.view(np.uint8), disk) > 0
