"""Bringing a mask to its photo's full size, along the photo's own edges.

The mask is enlarged in steps. At each, a narrow band around the outline is cut again, tile by tile,
so time and memory follow the length of the outline more than the area of the photo.
"""

import math

import cv2
import numpy as np

from coseg.core.arrays import Floats, Mask, Picture
from coseg.core.grids import padded_box, resize, resize_mask
from coseg.vision.graphcut import contrast_links, cut

LARGEST_STEP = 4.0
TILE, OVERLAP = 256, 24
BAND = 1.0
"""The blur that defines the band, in pixels of the smaller mask."""
SURE = 0.02
PRIOR_WEIGHT, COLOUR_WEIGHT, SMOOTHNESS = 3.0, 2.0, 2.0
NOISE = 400.0
EDGE_SCALE = 400.0
REACH = 4.0


def full_size_mask(mask: Mask, picture: Picture) -> Mask:
    """`mask`, which covers the whole picture at any size, at the size of `picture`."""
    height, width, _ = picture.shape
    growth = math.sqrt(height * width / mask.size)
    if growth < 1.05 or not mask.any():
        return resize_mask(mask, picture.shape)
    steps = math.ceil(math.log(growth, LARGEST_STEP))
    factor = growth ** (1 / steps)
    for remaining in reversed(range(steps)):
        size = [max(1, round(side / factor**remaining)) for side in (height, width)]
        mask = _enlarge(mask, resize(picture, tuple(size)) if remaining else picture, factor)
    return mask


def _enlarge(mask: Mask, picture: Picture, factor: float) -> Mask:
    soft = resize(mask.view(np.uint8) * np.uint8(255), picture.shape)
    enlarged: Mask = soft > 127
    for top in range(0, soft.shape[0], TILE):
        for left in range(0, soft.shape[1], TILE):
            y, x = max(0, top - OVERLAP), max(0, left - OVERLAP)
            around = slice(y, top + TILE + OVERLAP), slice(x, left + TILE + OVERLAP)
            rough = soft[around]
            crossing = (rough > 0) & (rough < 255)
            if crossing.any():
                tile = rough > 127
                box = padded_box(crossing, OVERLAP)
                tile[box] = _recut(rough[box] / np.float32(255), picture[around][box], factor)
                inner = tile[top - y : top - y + TILE, left - x : left - x + TILE]
                enlarged[top : top + TILE, left : left + TILE] = inner
    return enlarged


def _recut(soft: Floats, picture: Picture, factor: float) -> Mask:
    """Each pixel of the band leans to the side whose nearby mean colour it is closer to."""
    blurred = cv2.GaussianBlur(soft, (0, 0), BAND * factor)
    colours = picture.astype(np.float32)
    band = np.nonzero((blurred > SURE) & (blurred < 1 - SURE))
    window = (2 * round(REACH * factor) + 1,) * 2
    inside, outside = (
        cv2.blur(colours * side[..., None], window)[band]
        / (cv2.blur(side, window)[band][:, None] + 1e-6)
        for side in (soft**2 * blurred**2, (1 - soft) ** 2 * (1 - blurred) ** 2)
    )
    apart = inside - outside
    lean = np.einsum("ij,ij->i", 2 * colours[band] - inside - outside, apart)
    lean /= np.einsum("ij,ij->i", apart, apart) + NOISE

    preference = np.where(soft > 0.5, np.float32(np.inf), np.float32(-np.inf))
    prior = (soft[band] + 3 * blurred[band]) / 2 - 1
    preference[band] = PRIOR_WEIGHT * prior + COLOUR_WEIGHT * lean.clip(-1, 1)
    return cut(preference, contrast_links(picture, floor=0.1, scale=EDGE_SCALE), SMOOTHNESS)
