"""A soft edge for a mask, and the object's own colours along it.

The work is done in a band around the outline, on a reduced copy of a large photo. The result is
a local function of colour, which is then applied to the photo's own pixels, so it stays sharp.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from coseg.core.arrays import Array, Floats, Mask, Picture
from coseg.core.grids import coverage, padded_box, resize
from coseg.refine.closed_form import colour_slopes, solve_alpha
from coseg.vision.kernel import kernel

_WORKING_PIXELS = 1_000_000
_REACH = 0.003  # The band's half width, over the side of a square as large as the photo.
_MIN_REACH = 3
_WIDEST = 6  # Where the edge is soft, the band is up to this many times as wide.
_NOISE = 4  # Grey levels. Contrast this faint does not make an edge soft.
_CLEAR = (20, 55)  # From a difference of colour that cannot tell two sides apart to one that can.
_TRUST = 0.1  # The mask's weight at the band's border, against the photo's colours.
_TRUST_AT_OUTLINE = 0.002
_TRUST_IF_UNCLEAR = 4.0
_HAZE = 0.04  # Closed-form alpha only approaches 0 and 1. This much of either end is cut off.


class _Maps(NamedTuple):
    """What is known on the working copy."""

    band: Mask
    picture: Picture
    alpha: Floats
    slopes: Floats
    object_colours: Floats
    background_colours: Floats


def matte(picture: Picture, mask: Mask) -> tuple[Picture, Array]:
    """Cut an object out of a picture.

    Alpha comes from closed-form matting (Levin et al., 2008), pulled towards the mask, and the
    colours from one step of blur fusion (Forte and Pitié, 2021).

    Parameters
    ----------
    picture
        ``(height, width, 3)``, in any RGB space.
    mask
        ``(height, width)``.

    Returns
    -------
    colours
        As `picture` where alpha is 255, black where it is 0, and in between the object's colour
        without the background's share.
    alpha
        uint8 ``(height, width)``. Away from the outline, it is the mask.
    """
    alpha = mask * np.uint8(255)
    colours: Array = cv2.copyTo(picture, alpha)
    if mask.all() or not mask.any():
        return colours, alpha
    scale = min(1, math.sqrt(_WORKING_PIXELS / mask.size))
    reach = max(_MIN_REACH, round(_REACH * scale * math.sqrt(mask.size)))
    box = padded_box(mask, math.ceil((_WIDEST + 2) * reach / scale))
    size = tuple(math.ceil(side * scale) for side in mask[box].shape)
    small = resize(picture[box], size)
    soft, band = _soften(small, coverage(mask[box], size), reach)
    slopes = colour_slopes(small, soft, band if scale < 1 else np.zeros_like(band))
    front, back = (_nearby_colours(small, share, 2 * reach) for share in (soft, 1 - soft))
    maps = _Maps(band, small, soft, slopes, front, back)
    _apply(maps, picture, (box[0].start, box[1].start, *mask[box].shape), colours, alpha)
    return colours, alpha


def _soften(picture: Picture, covered: Floats, reach: int) -> tuple[Floats, Mask]:
    """Alpha on the working copy, and the band in which it was free to leave the mask."""
    inside, clarity = covered > 0.5, _clarity(picture, covered, 2 * reach)
    widening = 1 + (_WIDEST - 1) * clarity * _softness(picture, 4 * reach)
    depth = _depth(inside, reach, widening) + _depth(~inside, reach, widening)
    band = depth < 0.99
    if not band.any():
        return covered, band
    # Where colours cannot place the edge, it is the mask's own outline, freed of its steps.
    prior = np.where(band, (2 * cv2.GaussianBlur(covered, (0, 0), 1.2) - 0.5).clip(0, 1), covered)
    weights = (_TRUST * depth[band] ** 2 + _TRUST_AT_OUTLINE) / widening[band] ** 3
    weights += _TRUST_IF_UNCLEAR * (1 - clarity[band]) ** 4
    alpha = solve_alpha(picture, prior, band, weights)
    alpha[band] = ((alpha[band] - _HAZE) / (1 - 2 * _HAZE)).clip(0, 1)
    return alpha, band


def _clarity(picture: Picture, covered: Floats, radius: int) -> Floats:
    """From 0 to 1, how clearly the colours on the two sides of the outline differ.

    Matting reads alpha from colour. Dark on dark, it would only draw the photo's noise.
    """
    front, back = (_nearby_colours(picture, share, radius) for share in (covered, 1 - covered))
    clarity = np.interp(np.linalg.norm(front - back, axis=2), _CLEAR, (0, 1))
    return resize(clarity.astype(np.float32), covered.shape)


def _softness(picture: Picture, radius: int) -> Floats:
    """From 0 near a crisp edge, where one step spans the contrast, to 1 in fur and blur.

    A wide band catches fur, but along a crisp edge it would catch the background's texture.
    """
    window, neighbours = _square(radius), _square(1)
    contrast = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, window)
    step = cv2.dilate(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, neighbours), window)
    contrast, step = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (contrast, step))
    ratio = np.divide(contrast, step + np.float32(_NOISE), dtype=np.float32)
    softness: Array = cv2.blur(((ratio - 1.3) / 1.2).clip(0, 1), window.shape)
    return softness


def _depth(region: Mask, reach: int, widening: Floats) -> Floats:
    """The distance into a region: 1 at the widened `reach`, or at the spine of a thinner part.

    So thin parts and narrow gaps keep a core that matting cannot wear away.
    """
    distance = cv2.distanceTransform(region.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    near, far = (cv2.dilate(distance, _square(radius)) for radius in (reach, _WIDEST * reach))
    deepest = near + (far - near) * (widening - 1) / (_WIDEST - 1)
    depth: Array = distance / np.minimum(deepest, reach * widening).clip(min=1)
    return depth


def _square(radius: int) -> Array:
    return np.ones((2 * radius + 1, 2 * radius + 1), np.uint8)


def _nearby_colours(picture: Picture, share: Floats, reach: int) -> Floats:
    """On a coarser grid, the mean colour of nearby pixels that have almost all the `share`."""
    step = max(1, reach // 3)
    size = tuple(math.ceil(side / step) for side in share.shape)
    purity = cv2.pow(resize(share, size), 16)[..., None] + np.float32(1e-6)
    weighted = np.dstack([resize(picture, size) * purity, purity])
    sums: Array = cv2.GaussianBlur(weighted, (0, 0), reach / step)
    return sums[..., :-1] / sums[..., -1:]


@kernel
def _apply(
    maps: _Maps, picture: Picture, box: tuple[int, ...], colours: Picture, alpha: Array
) -> None:
    """Write the band's `colours` and `alpha` at full size. The maps cover `box`."""
    band, small, soft, slopes, front, back = maps
    top, left, height, width = box
    columns = ((np.arange(width) + 0.5) * (band.shape[1] / width)).astype(np.int32)
    for row in range(height):
        v, y = (row + 0.5) / height, top + row
        in_band = band[int(v * band.shape[0])]
        for column in range(width):
            if not in_band[columns[column]]:
                continue
            u, x = (column + 0.5) / width, left + column
            a = _sample(soft, v, u)
            for c in range(3):
                detail = picture[y, x, c] - _sample(small[:, :, c], v, u)
                a += _sample(slopes[:, :, c], v, u) * detail
            alpha[y, x] = round(255 * min(max(a, 0), 1))
            a = alpha[y, x] / 255
            for c in range(3):
                own, behind = _sample(front[:, :, c], v, u), _sample(back[:, :, c], v, u)
                own += a * (picture[y, x, c] - a * own - (1 - a) * behind)
                colours[y, x, c] = round(min(max(own, 0), 255)) if a > 0 else 0


@kernel
def _sample(grid: Array, v: float, u: float) -> float:
    """Interpolate a map bilinearly, at shares `v` and `u` of its height and width."""
    height, width = grid.shape
    y, x = max(v * height - 0.5, 0), max(u * width - 0.5, 0)
    y0, x0 = int(y), int(x)
    y1, x1 = min(y0 + 1, height - 1), min(x0 + 1, width - 1)
    upper = grid[y0, x0] * (1 - x + x0) + grid[y0, x1] * (x - x0)
    lower = grid[y1, x0] * (1 - x + x0) + grid[y1, x1] * (x - x0)
    return float(upper * (1 - y + y0) + lower * (y - y0))
