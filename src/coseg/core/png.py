"""Masks as PNG bytes: 8-bit, 0 or 255."""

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
