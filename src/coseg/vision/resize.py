"""Changes of size."""

import math

import cv2
import numpy as np

from coseg.arrays import Array, Floats, Mask, Size


def size_with_area(size: tuple[int, ...], area: int) -> Size:
    """The size of about `area` cells with the aspect of `size`, as far as a strip allows."""
    height, width = size[:2]
    scale = math.sqrt(area / (height * width))
    return min(area, max(1, round(height * scale))), min(area, max(1, round(width * scale)))


def resize(image: Array, size: tuple[int, ...]) -> Array:
    """Resize a picture or a map: by averaging where it shrinks, bilinearly where it grows."""
    height, width = size[:2]
    shrinks = height * width < image.shape[0] * image.shape[1]
    interpolation = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return cv2.resize(image, (width, height), interpolation=interpolation)


def coverage(mask: Mask, size: tuple[int, ...]) -> Floats:
    """The share of each cell that `mask` covers, on a grid of `size` over the same picture."""
    return resize(mask.view(np.uint8) * np.uint8(255), size) * np.float32(1 / 255)


def resize_mask(mask: Mask, size: tuple[int, ...]) -> Mask:
    """Resize a mask, with a smooth outline where it grows."""
    return resize(mask.view(np.uint8) * np.uint8(255), size) > 127
