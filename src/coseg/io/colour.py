"""From a photo's own colour space to sRGB."""

import functools
import io

import numpy as np
from PIL import Image, ImageCms

from coseg.core.arrays import Array, Picture
from coseg.io.layers import Layers, bands


def to_srgb(layers: Layers) -> Picture:
    """The colour layer in sRGB. A profile that is broken, or is for another mode, is ignored."""
    transform = _transform(layers.profile, layers.mode)
    if transform is None and layers.mode == "RGB":
        return np.ascontiguousarray(layers.colour)
    picture = np.empty((*layers.colour.shape[:2], 3), np.uint8)
    for rows in bands(picture.shape):
        band = _as_image(layers.colour[rows], layers.mode)
        picture[rows] = np.asarray(transform.apply(band) if transform else band.convert("RGB"))
    return picture


def _as_image(samples: Array, mode: str) -> Image.Image:
    if mode == "LAB":
        return Image.merge(mode, Image.fromarray(samples).split())
    return Image.frombytes(mode, (samples.shape[1], samples.shape[0]), samples.tobytes())


@functools.lru_cache(maxsize=16)
def _transform(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """The conversion to sRGB, or None where Pillow's plain one is as good."""
    srgb = ImageCms.createProfile("sRGB")
    if mode == "LAB":
        return ImageCms.buildTransform(ImageCms.createProfile("LAB"), srgb, mode, "RGB")
    if not isinstance(profile, bytes):
        return None
    try:
        own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(own, srgb, mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    """Profiles for sRGB come under many names, so judge one by its effect on a grid of colours."""
    colours = (np.indices((16, 16, 16)).reshape(3, 1, -1).T * 17).astype(np.uint8)
    converted = np.asarray(transform.apply(Image.fromarray(colours)), np.int16)
    return bool(np.abs(converted - colours).mean() < 0.5)
