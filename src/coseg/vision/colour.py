"""A colour space in which to tell an object from its background."""

import cv2
import numpy as np

from coseg.core.arrays import Array, Picture

_LEVELS = np.arange(256)[:, None]
_CHROMA = ((_LEVELS - 128) * 1.5 + 128).clip(0, 255)
_CURVES = np.dstack([255 * ((_LEVELS + 4) / 259) ** 0.7, _CHROMA, _CHROMA]).astype(np.uint8)


def perceptual(picture: Picture) -> Array:
    """CIELAB in bytes, with more weight on chroma, which shadows change less, and on the dark."""
    return cv2.LUT(cv2.cvtColor(picture, cv2.COLOR_RGB2Lab), _CURVES)
