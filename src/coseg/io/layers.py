"""From any of Pillow's modes, or any array, to 8-bit colour and alpha."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PIL import Image

from coseg.core.arrays import Array
from coseg.core.errors import UnreadablePhotoError
from coseg.io.deep import deep_samples
from coseg.io.opening import check_size

_BAND_PIXELS = 1 << 19


@dataclass(frozen=True)
class Layers:
    """A photo's pixels in its own colour space."""

    colour: Array
    """uint8, ``(height, width)`` for grey and ``(height, width, channels)`` otherwise."""
    alpha: Array | None = None
    """uint8, ``(height, width)``."""
    mode: str = "RGB"
    """L, RGB, CMYK or LAB."""
    profile: bytes | None = None
    """The ICC profile."""

    def map(self, change: Callable[[Array], Array]) -> Self:
        """Apply one change of geometry to both layers."""
        alpha = None if self.alpha is None else change(self.alpha)
        return replace(self, colour=change(self.colour), alpha=alpha)


def bands(size: tuple[int, ...]) -> Iterator[slice]:
    """Runs of rows, small enough that their temporary copies cost no memory to speak of."""
    height, width = size[:2]
    step = max(1, _BAND_PIXELS // width)
    return (slice(top, min(top + step, height)) for top in range(0, height, step))


def image_layers(image: Image.Image) -> Layers:
    """The layers of an image's current frame, on the grid that Pillow gives."""
    if (values := deep_samples(image)) is None:
        image.load()
    profile = image.info.get("icc_profile") or None
    if values is not None:
        layers = replace(array_layers(values), profile=profile)
        key = image.info.get("transparency")
        return layers if key is None else replace(layers, alpha=(values != key) * np.uint8(255))
    if image.mode in ("CMYK", "LAB"):
        return Layers(_samples(image, image.mode), None, image.mode, profile)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if not image.has_transparency_data:
        return Layers(_samples(image, mode), None, mode, profile)
    samples = _samples(image, mode + "A")
    return Layers(*split_alpha(samples), mode, profile)


def array_layers(array: Array) -> Layers:
    """The layers of a grey, grey and alpha, RGB or RGBA array."""
    colour, alpha = split_alpha(array)
    if alpha is not None:
        alpha = _to_8_bits(alpha, stretch=False)
    return Layers(_to_8_bits(colour), alpha, "L" if colour.ndim == 2 else "RGB")


def split_alpha(array: Array) -> tuple[Array, Array | None]:
    """Check a caller's array, and give its colour and its alpha, if any."""
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or not 1 <= channels <= 4 or array.dtype.kind not in "buif":
        raise UnreadablePhotoError(
            f"it is an array of {array.dtype} with shape {array.shape}; "
            "give numbers with shape (height, width) or (height, width, 3 or 4)"
        )
    check_size(*array.shape[:2])
    array = np.atleast_3d(array)
    colour = array[..., :3] if channels > 2 else array[..., 0]
    return colour, array[..., -1] if channels % 2 == 0 else None


def _samples(image: Image.Image, mode: str) -> Array:
    """``np.asarray(image.convert(mode))`` without its three full-size temporary copies."""
    channels = Image.getmodebands(mode)
    samples = np.empty((image.height, image.width, channels), np.uint8)
    for rows in bands(samples.shape):
        band = image.crop((0, rows.start, image.width, rows.stop))
        if mode == "LAB":  # Only split() gives a and b unsigned, so that they can be averaged.
            samples[rows] = np.dstack([np.asarray(plane) for plane in band.split()])
        else:
            samples[rows] = np.atleast_3d(
                np.asarray(band if band.mode == mode else band.convert(mode))
            )
    return samples[..., 0] if channels == 1 else samples


def _to_8_bits(values: Array, *, stretch: bool = True) -> Array:
    if values.dtype == np.uint8:
        return values
    if values.ndim == 3 and values.dtype.kind == "u" and values.itemsize == 2:
        # Sensors and scanners fill 10, 12 or 14 of the bits. Stretching would shift the colours.
        bits = max(8, int(values.max()).bit_length())
        return np.asarray(values >> (bits + bits % 2 - 8), np.uint8)
    black, white = _levels(values, stretch)
    scaled = np.empty(values.shape, np.uint8)
    for rows in bands(values.shape):
        band = np.nan_to_num(values[rows].astype(np.float64), nan=black).clip(black, white)
        scaled[rows] = np.rint((band - black) * (255 / (white - black)))
    return scaled


def _levels(values: Array, stretch: bool) -> tuple[float, float]:
    """The values to show as black and white: the usual range that holds them, or their own.

    Sensors and scanners often fill a small part of 16 bits, which would look black.
    """
    finite = values[np.isfinite(values)] if values.dtype.kind == "f" else values
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    if values.ndim == 3 and values.dtype.kind == "f" and high > 1 > np.median(finite[finite > 0]):
        return 0.0, 1.0  # Only highlights are beyond white.
    if values.dtype.kind in "bf" and high < 2:  # Filters overshoot 1 a little.
        white = 1.0
    elif values.dtype.itemsize > 2 or values.dtype.kind == "f":
        white = 255.0 if high < 256 else 65535.0
    else:
        white = 65535.0
    outside = low < -white / 8 or high > white * 9 / 8
    narrow = high - low < white / 4 and (values.ndim == 2 or white > 255)
    return (low, high) if stretch and high > low and (outside or narrow) else (0.0, white)
