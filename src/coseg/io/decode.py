"""The only decoder: a file, a Pillow image or an array becomes an upright sRGB picture.

Every function here is thread-safe, and raises `UnreadablePhotoError` with a cause and a remedy, to
which the caller adds the photo's name.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from coseg.core.arrays import Array, Mask, Picture, Size
from coseg.core.grids import resize, size_with_area
from coseg.core.photo import Source
from coseg.io.colour import to_srgb
from coseg.io.layers import Layers, array_layers, bands, image_layers, split_alpha
from coseg.io.opening import open_image
from coseg.io.orientation import pending_orientation, to_upright, turned_size

_NEUTRAL = 128
_DRAFT_MARGIN = 1.5  # Averaging down from a somewhat larger draft hides its blocks.


@dataclass(frozen=True)
class Decoded:
    """A decoded photo."""

    picture: Picture
    """Upright sRGB, C-contiguous, mid grey where transparent. It may be the caller's own array."""
    opaque: Mask | None
    """Where `picture` is at least half opaque, or None if it is everywhere."""
    size: Size
    """The upright size before any reduction."""


def decode(source: Source, pixels: int | None = None) -> Decoded:
    """Decode a photo, or the first frame of a file with several.

    Parameters
    ----------
    source
        An array is grey, RGB or RGBA: 8-bit, 16-bit, or floating point from 0 to 1.
    pixels
        A larger photo is reduced to about this many pixels. JPEG files decode faster for it.
    """
    layers, size = read_layers(source, pixels)
    picture = to_srgb(layers)
    if layers.alpha is None or layers.alpha.min() == 255:
        return Decoded(picture, None, size)
    opaque = layers.alpha >= 128
    return Decoded(over(picture, layers.alpha, _NEUTRAL), None if opaque.all() else opaque, size)


def read_layers(source: Source, pixels: int | None = None) -> tuple[Layers, Size]:
    """As `decode`, but in the photo's own colour space: its upright layers, and its full size."""
    if isinstance(source, np.ndarray):
        layers, orientation = array_layers(source), 1
        size = layers.colour.shape[:2]
    else:
        with open_image(source) as image:
            orientation = pending_orientation(image)
            size = image.height, image.width
            height, width = size if image is source else _draft(image, _reduced(size, pixels))
            layers = image_layers(image).map(lambda layer: layer[:height, :width])
    size = turned_size(size, orientation)
    layers = layers.map(lambda layer: to_upright(layer, orientation))
    reduced = _reduced(size, pixels)
    if reduced != layers.colour.shape[:2]:
        layers = layers.map(lambda layer: resize(layer, reduced))
    return layers, size


def upright_size(source: Source) -> Size:
    """The ``(height, width)`` of a photo as it is shown, from its header."""
    if isinstance(source, np.ndarray):
        return split_alpha(source)[0].shape[:2]
    with open_image(source) as image:
        return turned_size((image.height, image.width), pending_orientation(image))


def over(picture: Picture, alpha: Array, background: int | tuple[int, ...]) -> Picture:
    """Lay a picture with a uint8 `alpha` over a solid colour."""
    blended = np.empty(picture.shape, np.uint8)
    behind = np.array(background, np.uint16)
    for rows in bands(picture.shape):
        weight = alpha[rows, :, None].astype(np.uint16)
        blended[rows] = (picture[rows] * weight + behind * (255 - weight) + 127) // 255
    return blended


def _reduced(size: Size, pixels: int | None) -> Size:
    if pixels is None or size[0] * size[1] <= pixels:
        return size
    return size_with_area(size, pixels)


def _draft(image: Image.Image, needed: Size) -> Size:
    """Let JPEG skip the detail that `needed` cannot hold, and give the size to keep of the draft.

    Its last row and column may stand for less than half a pixel, and would shift the rest.
    """
    height, width = (round(side * _DRAFT_MARGIN) for side in needed)
    if image.format in ("JPEG", "MPO") and (draft := image.draft(None, (width, height))):
        return round(draft[1][3]), round(draft[1][2])
    return image.height, image.width
