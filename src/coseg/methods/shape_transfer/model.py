"""What the method caches for a photo, and what it saves for a group."""

from dataclasses import dataclass

from coseg.core.arrays import Array, Mask, Picture
from coseg.methods.shape_transfer.colours import Colours


@dataclass(frozen=True)
class Features:
    """A picture at the working size, and its saliency from 0 to 255."""

    picture: Picture
    saliency: Array


@dataclass(frozen=True)
class Partner:
    """A segmented photo that lends its shapes: SIFT at the centre of each patch, and the mask."""

    descriptors: Array
    mask: Mask


@dataclass(frozen=True)
class ShapeModel:
    """What a group hands on to other photos."""

    partners: tuple[Partner, ...]
    colours: Colours
