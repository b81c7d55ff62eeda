"""Samples of more than 8 bits, which Pillow clips, cuts short or, as float colour, cannot read."""

import itertools
from typing import Any

import cv2
import numpy as np
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base
from PIL.PngImagePlugin import PngImageFile

from coseg.core.arrays import Array
from coseg.core.errors import UnreadablePhotoError

_PREMULTIPLIED, _RGB, _FLOAT = 1, 2, 3  # As TIFF numbers them.

# Lets Pillow open the header of a float colour TIFF. It still refuses to load the pixels.
for _order, _bits, (_mode, _extra) in itertools.product(
    (b"II", b"MM"), (16, 32, 64), (("RGB", ()), ("RGBA", (2,)))
):
    _formats: Any = (_FLOAT,), (_FLOAT,) * len(_mode)  # Pillow's releases differ in this.
    for _format in _formats:
        _key = _order, _RGB, _format, 1, (_bits,) * len(_mode), _extra
        TiffImagePlugin.OPEN_INFO.setdefault(_key, (_mode, f"{_mode};{_bits}F"))


def deep_samples(image: Image.Image) -> Array | None:
    """The samples of an image on the grid that Pillow gives, if they have more than 8 bits."""
    if image.mode.startswith(("I", "F")):
        return np.asarray(image)
    if not isinstance(image, PngImageFile | TiffImagePlugin.TiffImageFile) or not image.fp:
        return None
    if not (image.tile and _is_deep_colour(image)):
        return None
    image.fp.seek(0)
    samples = cv2.imdecode(np.frombuffer(image.fp.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None:
        raise UnreadablePhotoError(
            "it is damaged, or its samples are not supported; save it with 8 or 16 bits"
        )
    return samples[..., [2, 1, 0, 3][: samples.shape[2]]]


def _is_deep_colour(image: PngImageFile | TiffImagePlugin.TiffImageFile) -> bool:
    if isinstance(image, PngImageFile):
        return image.tile[0].args in ("RGB;16B", "RGBA;16B") and "transparency" not in image.info
    tags = image.tag_v2
    if image.mode not in ("RGB", "RGBA") or tags[Base.BitsPerSample][0] <= 8:
        return False
    # OpenCV scrambles channels that are stored apart, and so does Pillow unless libtiff helps it.
    is_planar = tags.get(Base.PlanarConfiguration, 1) != 1
    if is_planar and (_FLOAT in tags.get(Base.SampleFormat, ()) or not image.use_load_libtiff):
        raise UnreadablePhotoError("its channels are stored apart; save it interleaved (RGBRGB)")
    return not is_planar and _PREMULTIPLIED not in tags.get(Base.ExtraSamples, ())
