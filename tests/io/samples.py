"""Image files made on the spot."""

import functools
import io
import struct
import zlib

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms

# What a camera does to the upright scene, for each value of the tag that it then writes.
STORING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def scene(height=48, width=64, seed=0):
    """Smooth colours without any symmetry."""
    coarse = np.random.default_rng(seed).integers(0, 256, (5, 6, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def stored(upright, orientation):
    image = Image.fromarray(upright)
    return image.transpose(STORING[orientation]) if orientation in STORING else image


def save(path, upright, orientation=1, exif=None, **options):
    """Save a picture as a camera would that was held in that orientation."""
    exif = Image.Exif() if exif is None else exif
    exif[ExifTags.Base.Orientation] = orientation
    path.parent.mkdir(parents=True, exist_ok=True)
    stored(upright, orientation).save(path, exif=exif.tobytes(), **options)
    return path


def encoded(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_header(height, width):
    """The start of an RGB PNG of any size, without its pixels."""
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + png_chunk(b"IDAT", b"")


@functools.cache  # A new profile holds the time of day.
def swapped_profile():
    """An ICC profile like sRGB's, but whose first channel is blue and whose third is red."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()
