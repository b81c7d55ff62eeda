"""From the chosen region to a mask that follows the picture's edges."""

import cv2
import numpy as np
from scipy.ndimage import label

from coseg.core.arrays import Floats, Mask, Picture
from coseg.methods.adaptive.features import Features
from coseg.methods.adaptive.regions import COLOUR_LEVELS
from coseg.methods.adaptive.saliency_cut import colour_odds
from coseg.vision.graphcut import contrast_links, cut
from coseg.vision.histograms import chi_square_similarity, colour_bins, normalised, tally

REGION = 0.9
"""The log odds that an atom gains inside the chosen region, and loses outside it."""
SURE = 4.0
"""A pixel whose log odds are beyond this is fixed."""
MOST_FROM_COLOUR = 3.0
SMOOTHNESS = 12
SAME_COLOURS = 0.25
"""The similarity of colours above which a separate part belongs with the region."""


def refine(photo: Features, region: Mask, cosaliency: Floats) -> Mask:
    """One graph cut on the region, the co-saliency (both by atom) and the photo's own colours.

    A candidate often lacks a limb or a second instance, which the cut adds. If the cut leaves
    nothing, the region stands.
    """
    prior = (cosaliency.clip(-SURE, SURE) + np.where(region, REGION, -REGION))[photo.atoms]
    lab = cv2.cvtColor(photo.picture, cv2.COLOR_RGB2Lab)
    free = np.abs(prior) <= SURE
    preference = np.copysign(np.inf, prior)
    colour = colour_odds(lab, prior > 0, lab[free])
    preference[free] = prior[free] + colour.clip(-MOST_FROM_COLOUR, MOST_FROM_COLOUR)
    mask = cut(preference, contrast_links(lab), SMOOTHNESS)
    chosen = region[photo.atoms]
    mask = _related_parts(photo.picture, mask, chosen)
    return mask if mask.any() else chosen


def _related_parts(picture: Picture, mask: Mask, region: Mask) -> Mask:
    """The parts of the mask that touch the region or share its colours: not all that is salient."""
    parts, count = label(mask, np.ones((3, 3)))
    bins = colour_bins(picture, (COLOUR_LEVELS,) * 3)
    colours = normalised(tally(parts, bins, (count + 1, COLOUR_LEVELS**3)))
    wanted = normalised(tally(region.view(np.uint8), bins, (2, COLOUR_LEVELS**3)))[1:]
    related = chi_square_similarity(colours, wanted)[:, 0] > SAME_COLOURS
    related[parts[region]] = True
    return np.asarray(mask & related[parts])
