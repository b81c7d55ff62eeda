"""Graph-based superpixels (Felzenszwalb and Huttenlocher, 2004)."""

import cv2
import numpy as np

from coseg.core.arrays import Array, Integers


def graph_superpixels(image: Array, *, scale: float, smallest: int) -> Integers:
    """Labels from 0, ``(height, width)``. Raising `scale`, in the image's units, merges more."""
    segmenter = cv2.ximgproc.segmentation.createGraphSegmentation(0.5, scale, smallest)
    return np.asarray(segmenter.processImage(image), np.int32)
