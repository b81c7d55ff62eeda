"""Bringing a mask to its photo's full size."""

from coseg.arrays import Mask, Picture
from coseg.vision.resize import resize_mask


def full_size_mask(mask: Mask, picture: Picture) -> Mask:
    return resize_mask(mask, picture.shape)
