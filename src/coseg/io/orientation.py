"""Between the stored grid of a file's pixels and the upright one, by EXIF orientation (1 to 8)."""

import io
import struct
from typing import IO

import cv2
from PIL import ExifTags, Image
from PIL.PngImagePlugin import PngImageFile

from coseg.core.arrays import Array, Size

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
    # Pillow decodes a whole PNG in case there is metadata behind the pixels.
    unread = image.fp if isinstance(image, PngImageFile) and image.tile else None
    header_tells = unread is not None and not _has_late_metadata(unread)
    try:
        exif = Image.Image.getexif(image) if header_tells else image.getexif()
        return _valid(exif.get(ExifTags.Base.Orientation))
    except (SyntaxError, ValueError, struct.error):  # Viewers, too, ignore broken EXIF data.
        return 1


def _has_late_metadata(png: IO[bytes]) -> bool:
    """Walk the file's chunks. Pillow seeks for itself when it comes to read the pixels."""
    png.seek(8)
    behind_pixels = False
    while len(header := png.read(8)) == 8:
        length, kind = struct.unpack(">I4s", header)
        if behind_pixels and kind in (b"eXIf", b"iTXt", b"tEXt", b"zTXt"):
            return True
        behind_pixels |= kind == b"IDAT"
        png.seek(length + 4, io.SEEK_CUR)
    return False


def _valid(tag: object) -> int:
    return tag if isinstance(tag, int) and 1 <= tag <= 8 else 1
