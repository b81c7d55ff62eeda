"""From logits at any size to a mask at the photo's size, along the photo's own edges.

The logits are enlarged in steps. At each, the band in which they are unsure is cut, tile by tile,
so time and memory follow the length of the outline more than the area of the photo.
"""

import math

import cv2
import numpy as np

from coseg.core.arrays import Array, Floats, Mask, Picture
from coseg.core.grids import padded_box, resize, resize_smoothly
from coseg.core.prediction import soft_logits
from coseg.vision.colour import perceptual
from coseg.vision.graphcut import contrast_links, cut

STEP = 4.0
TILE, OVERLAP = 256, 24
UNSURE = 4.0
"""The logits of the band are within this."""
PRIOR_WEIGHT, COLOUR_WEIGHT, SMOOTHNESS = 2.0, 5.0, 9.0
REACH = 2.0
"""How far the colours of each side are gathered, in pixels of the smaller grid."""
NOISE, EDGE_SCALE = 20.0, 300.0
"""Squared differences of colour: one that means nothing, and one that makes an edge."""
_LEVELS = 16  # For each unit of logit. Bytes keep a large photo's map small.


def full_size_mask(logits: Array, picture: Picture) -> Mask:
    """The mask that `logits` stand for. They cover the whole picture, at any size."""
    height, width, _ = picture.shape
    growth = math.sqrt(height * width / logits.size)
    while growth > 1.3 * STEP:
        growth /= STEP
        size = max(1, round(height / growth)), max(1, round(width / growth))
        logits = soft_logits(_enlarged(logits, resize(picture, size), STEP))
    return _enlarged(logits, picture, max(1, growth))


def _enlarged(logits: Array, picture: Picture, factor: float) -> Mask:
    coded = np.clip(np.rint(np.float32(_LEVELS) * logits + 127.5), 0, 255).astype(np.uint8)
    coded = resize_smoothly(coded, picture.shape)
    enlarged: Mask = coded > 127
    for top in range(0, coded.shape[0], TILE):
        for left in range(0, coded.shape[1], TILE):
            y, x = max(0, top - OVERLAP), max(0, left - OVERLAP)
            around = slice(y, top + TILE + OVERLAP), slice(x, left + TILE + OVERLAP)
            rough = coded[around]
            band = (rough > 127.5 - _LEVELS * UNSURE) & (rough < 127.5 + _LEVELS * UNSURE)
            if band.any():
                tile, box = rough > 127, padded_box(band, round(REACH * factor) + 1)
                prior = (rough[box] - np.float32(127.5)) / _LEVELS
                tile[box] = _cut(prior, perceptual(picture[around][box]), factor)
                inner = tile[top - y : top - y + TILE, left - x : left - x + TILE]
                enlarged[top : top + TILE, left : left + TILE] = inner
    return enlarged


def _cut(logits: Floats, image: Array, factor: float) -> Mask:
    """Each pixel of the band leans to the side whose nearby colours explain its own better."""
    band, sureness = np.abs(logits) < UNSURE, (logits / UNSURE).clip(-1, 1)
    inside, outside = (
        _surprise(image, band, np.maximum(side, 0) ** 2, round(REACH * factor))
        for side in (sureness, -sureness)
    )
    preference = np.where(logits > 0, np.float32(np.inf), np.float32(-np.inf))
    lean = ((outside - inside) / 3).clip(-1, 1)
    preference[band] = PRIOR_WEIGHT * logits[band] + COLOUR_WEIGHT * lean
    return cut(preference, contrast_links(image, floor=0.1, scale=EDGE_SCALE), SMOOTHNESS)


def _surprise(image: Array, where: Mask, weights: Floats, reach: int) -> Floats:
    """Each colour's negative log likelihood, under a heavy-tailed fit to the colours nearby."""
    colours, weights = image.astype(np.float32), weights + np.float32(1e-5)
    moments = np.dstack([colours, np.einsum("ijk,ijk->ij", colours, colours)])
    window = (2 * reach + 1,) * 2
    sums: Array = cv2.blur(moments * weights[..., None], window)[where]
    means = sums / cv2.blur(weights, window)[where][:, None]
    variance = np.maximum(means[:, 3] - np.square(means[:, :3]).sum(axis=1), 0) + NOISE
    distance = np.square(colours[where] - means[:, :3]).sum(axis=1)
    surprise: Floats = 2 * np.log1p(distance / variance) + np.log(variance)
    return surprise
