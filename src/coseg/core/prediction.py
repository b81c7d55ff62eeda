"""The answer for one photo, from a method's first guess to the mask at full size."""

from dataclasses import dataclass, field, replace
from typing import Self

import cv2
import numpy as np

from coseg.core.arrays import Array, Box, Floats, Mask, Size
from coseg.core.grids import padded_box, resize_smoothly

SURE = 8
"""The logit of a pixel that is beyond doubt."""


def soft_logits(mask: Mask) -> Floats:
    """Logits with the signs of `mask`, which are unsure within a pixel or two of its outline."""
    signs = mask * np.float32(2) - 1
    logits: Floats = signs * np.maximum(5 * signs * cv2.GaussianBlur(signs, (0, 0), 0.8), 0.1)
    return logits


def bounds_of(box: Box) -> tuple[int, int, int, int]:
    return box[0].start, box[1].start, box[0].stop, box[1].stop


@dataclass(frozen=True)
class Instance:
    """One object.

    Attributes
    ----------
    logits
        Positive on the object. They cover its box, at a resolution of their own.
    bounds
        The box on the prediction's grid, as ``(top, left, bottom, right)``.
    """

    logits: Array
    bounds: tuple[int, int, int, int]
    confidence: float
    kind: int = 0

    @property
    def box(self) -> Box:
        top, left, bottom, right = self.bounds
        return slice(top, bottom), slice(left, right)

    def drawn_as(self, mask: Mask, box: Box) -> Self:
        """This instance as exactly `mask`, which fills `box`."""
        logits = mask.view(np.int8) * np.int8(2 * SURE) - np.int8(SURE)
        return replace(self, logits=logits, bounds=bounds_of(box))


@dataclass(frozen=True)
class Prediction:
    """The objects in one photo, on a grid of any `size` that covers all of it.

    Attributes
    ----------
    instances
        There are none if the object is absent.
    confidence
        In the whole answer, from 0 to 1.
    details
        Figures particular to the method, for ``results.json`` and the report.
    scores
        On a grid of its own, how far each part of the photo resembles the group's object: about 1
        on it and 0 off it. It is empty if the method has no such map.
    """

    size: Size
    instances: tuple[Instance, ...]
    confidence: float
    details: dict[str, float] = field(default_factory=dict)
    scores: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    @classmethod
    def of(cls, mask: Mask, confidence: float, details: dict[str, float] | None = None) -> Self:
        """A prediction whose one instance is `mask`."""
        return cls((0, 0), (), float(confidence), details or {}).redrawn(mask)

    @property
    def mask(self) -> Mask:
        """The union of the instances."""
        mask = np.zeros(self.size, bool)
        for each in self.instances:
            logits, size = each.logits, mask[each.box].shape
            mask[each.box] |= (
                logits if logits.shape == size else resize_smoothly(logits, size)
            ) > 0
        return mask

    def redrawn(self, mask: Mask) -> Self:
        """This prediction with `mask` as its one instance."""
        box = padded_box(mask, SURE)
        instances = [Instance(soft_logits(mask[box]), bounds_of(box), self.confidence)]
        return replace(self, size=mask.shape[:2], instances=tuple(instances * bool(mask.any())))
