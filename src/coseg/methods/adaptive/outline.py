"""From the chosen region to a mask that follows the picture's edges."""

import cv2
import numpy as np

from coseg.arrays import Floats, Mask
from coseg.methods.adaptive.features import Features
from coseg.vision.graphcut import contrast_links, cut
from coseg.vision.saliency_cut import colour_odds

REGION = 1.3
"""The log odds that an atom gains inside the chosen region, and loses outside it."""
SURE = 4.0
MOST_FROM_COLOUR = 3.0
SMOOTHNESS = 12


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
    return mask if mask.any() else region[photo.atoms]
