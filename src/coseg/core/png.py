"""Masks as PNG bytes: 8-bit, 0 or 255."""

import hashlib

import cv2
import numpy as np

from coseg.core.arrays import Mask


def encode_mask(mask: Mask) -> bytes:
    # OpenCV's defaults only code runs, which is fast and suits a mask.
    return cv2.imencode(".png", mask * np.uint8(255))[1].tobytes()


def decode_mask(png: bytes) -> Mask:
    grey = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)
    if grey is None:
        raise ValueError("a mask is not a PNG")
    return grey > 127


def png_digest(png: bytes) -> str:
    return hashlib.sha256(png).hexdigest()


def is_encoded_here(png: bytes) -> bool:
    """Whether a PNG is as `encode_mask` makes them: 8-bit grey, no metadata, the fastest zlib."""
    is_whole = png[-8:-4] == b"IEND"
    return is_whole and png[24:26] == b"\x08\x00" and png[37:41] == b"IDAT" and png[42] < 0x40
