"""Between the stored grid of a file's pixels and the upright one, by EXIF orientation (1 to 8)."""

import struct

import cv2
from PIL import ExifTags, Image

from coseg.arrays import Array, Size

_FLIP_CODES = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}  # For cv2.flip, after any transposition.


def pending_orientation(image: Image.Image) -> int:
    """The orientation that is left to apply to the pixels and the size that Pillow gives."""
    return 1 if image.format == "TIFF" else _tag(image)  # Pillow turns TIFF files as it loads.


def stored_orientation(image: Image.Image) -> int:
    """The orientation of the pixels in the file of a freshly opened image."""
    return _valid(image.info.get("original_orientation") or _tag(image))  # The first is HEIF's.


def to_upright(stored: Array, orientation: int) -> Array:
    """Turn a picture or a map from the stored grid to the upright one."""
    turned = cv2.transpose(stored) if orientation > 4 else stored
    return cv2.flip(turned, _FLIP_CODES[orientation]) if orientation in _FLIP_CODES else turned


def to_stored(upright: Array, orientation: int) -> Array:
    """Undo `to_upright`."""
    return to_upright(upright, {6: 8, 8: 6}.get(orientation, orientation))


def turned_size(size: Size, orientation: int) -> Size:
    """The size on the other grid."""
    return (size[1], size[0]) if orientation > 4 else size


def _tag(image: Image.Image) -> int:
    try:
        return _valid(image.getexif().get(ExifTags.Base.Orientation))
    except (SyntaxError, ValueError, struct.error):  # Viewers, too, ignore broken EXIF data.
        return 1


def _valid(tag: object) -> int:
    return tag if isinstance(tag, int) and 1 <= tag <= 8 else 1
