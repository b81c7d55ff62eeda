"""Pictures as networks take them."""

import cv2
import numpy as np

from coseg.core.arrays import Floats, Picture, Size

MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_TABLE = ((np.arange(256)[:, None, None] / 255 - MEAN) / DEVIATION).astype(np.float32)


def normalised_pixels(picture: Picture, size: Size) -> Floats:
    """The picture at `size`, standardised by the statistics of ImageNet."""
    height, width = size
    shrinks = height * width < 0.7 * picture.shape[0] * picture.shape[1]
    interpolation = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    resized = cv2.resize(picture, (width, height), interpolation=interpolation)
    return np.asarray(cv2.LUT(resized, _TABLE), np.float32)
