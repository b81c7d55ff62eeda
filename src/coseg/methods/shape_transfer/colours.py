"""The colour models of the graph cut: each photo has its own pair, and so has the group."""

from collections.abc import Sequence

import numpy as np

from coseg.core.arrays import Array, Floats, Mask
from coseg.vision.mixture import Mixture, fit_mixture

Colours = tuple[Mixture, Mixture]
"""Of the object, and of the background."""


def fit_colours(image: Array, mask: Mask, components: int) -> Colours:
    """Mixtures of the ``(..., 3)`` colours inside and outside `mask`."""
    return fit_mixture(image, components, mask), fit_mixture(image, components, ~mask)


def fit_group_colours(images: Sequence[Array], masks: Sequence[Mask], components: int) -> Colours:
    """Mixtures of all photos together. Every fourth pixel each way is plenty for them."""
    pixels = np.concatenate([image[::4, ::4].reshape(-1, 3) for image in images])
    labels = np.concatenate([mask[::4, ::4].ravel() for mask in masks])
    return fit_colours(pixels, labels, components)


def log_odds(image: Array, own: Colours, group: Colours, shared: float) -> Floats:
    """How much likelier each pixel's colour is on the object than off it.

    `shared` is the weight of the group's object. Backgrounds recur less, and get half of it.
    """
    terms = zip((*own, *group), (1 - shared, shared / 2 - 1, shared, -shared / 2), strict=True)
    odds: Floats = np.sum([w * mixture.log_likelihood(image) for mixture, w in terms if w], axis=0)
    return odds
