"""Pixel grids over one picture: their sizes, boxes on them, and moving between them."""

import math

import cv2
import numpy as np

from coseg.core.arrays import Array, Box, Floats, Mask, Size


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


def thinned(image: Array, size: tuple[int, ...]) -> Array:
    """Skip the pixels that resizing to `size` can spare: averaging all of a large photo is slow."""
    step = max(1, min(image.shape[0] // size[0], image.shape[1] // size[1]) // 2)
    return image[step // 2 :: step, step // 2 :: step]


def resize_smoothly(values: Array, size: tuple[int, ...]) -> Array:
    """Resize a smooth map bicubically, which leaves no corners in its contours."""
    return cv2.resize(values, (size[1], size[0]), interpolation=cv2.INTER_CUBIC)


def coverage(mask: Mask, size: tuple[int, ...]) -> Floats:
    """The share of each cell that `mask` covers, on a grid of `size` over the same picture."""
    return resize(mask.view(np.uint8) * np.uint8(255), size) * np.float32(1 / 255)


def resize_mask(mask: Mask, size: tuple[int, ...]) -> Mask:
    """Resize a mask, with a smooth outline where it grows."""
    return resize(mask.view(np.uint8) * np.uint8(255), size) > 127


def scaled_box(box: Box, old: Size, new: tuple[int, ...]) -> Box:
    """A box of the grid `old` on the grid `new`, where it keeps at least one pixel."""

    def span(axis: int) -> slice:
        start, stop = (end * new[axis] / old[axis] for end in (box[axis].start, box[axis].stop))
        start = min(round(start), new[axis] - 1)
        return slice(start, max(round(stop), start + 1))

    return span(0), span(1)


def padded_box(mask: Mask, margin: int) -> Box:
    """The rows and columns within `margin` pixels of a mask's bounds, as far as the frame goes."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    rows = slice(max(y - margin, 0), min(y + height + margin, mask.shape[0]))
    return rows, slice(max(x - margin, 0), min(x + width + margin, mask.shape[1]))


def roomy_box(mask: Mask, share: float, margin: int) -> Box:
    """`padded_box`, with `share` of the mask's longer side added to the margin."""
    return padded_box(mask, round(share * max(mask[padded_box(mask, 0)].shape)) + margin)


def frame(grid: tuple[int, ...]) -> Mask:
    """The outermost cells of a grid."""
    ring = np.ones(grid, bool)
    ring[1:-1, 1:-1] = False
    return ring


def moved(box: Box, down: int, right: int) -> Box:
    rows, columns = box
    return slice(rows.start + down, rows.stop + down), slice(
        columns.start + right, columns.stop + right
    )
