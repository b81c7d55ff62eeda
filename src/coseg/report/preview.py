"""Small pictures that show a mask on its photo."""

import cv2
import numpy as np

from coseg.core.arrays import Mask, Picture
from coseg.core.grids import coverage, resize, size_with_area, thinned

PREVIEW_PIXELS = 100_000
LONGEST_JPEG = 65_500
OUTLINE_COLOUR = (60, 255, 170)


def overlay(picture: Picture, mask: Mask) -> Picture:
    """The picture with the background dimmed and the object outlined. The mask may be any size."""
    inside = (coverage(mask, picture.shape) > 0.5).view(np.uint8)
    shown = cv2.convertScaleAbs(picture, alpha=0.42, beta=8)
    cv2.copyTo(picture, inside, shown)
    outlines, _ = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    width = max(2, round(inside.size**0.5 / 500))
    cv2.drawContours(shown, outlines, -1, OUTLINE_COLOUR, width, cv2.LINE_AA)
    return np.asarray(shown, np.uint8)


def preview(picture: Picture, mask: Mask) -> bytes:
    """A small JPEG of the overlay. The mask may be any size."""
    height, width = size_with_area(picture.shape, min(PREVIEW_PIXELS, picture.size // 3))
    size = min(height, LONGEST_JPEG), min(width, LONGEST_JPEG)

    return encode_jpeg(
        overlay(resize(thinned(picture, size), size), thinned(mask, size)), quality=80
    )


def could_show(shown: Picture, mask: Mask) -> bool:
    """Whether a preview is bright along a mask's outline, and dim everywhere beyond it."""
    inside = (coverage(mask, shown.shape) > 0.5).view(np.uint8)
    bright = cv2.cvtColor(shown, cv2.COLOR_RGB2GRAY) > 150
    near = np.ones((9, 9), np.uint8)  # Leaves room for the width of the line, and for JPEG.
    outline = inside > cv2.erode(inside, near[:3, :3])
    strays = bright > cv2.dilate(inside, near), outline > cv2.dilate(bright.view(np.uint8), near)
    return not np.any(strays)


def encode_jpeg(picture: Picture, *, quality: int) -> bytes:
    bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
