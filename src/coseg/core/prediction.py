"""The answer for one photo, from a method's first guess to the mask at full size."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from coseg.core.arrays import Array, Box, Floats, Mask, Size
from coseg.core.grids import padded_box

SURE = 8
"""The logit of a pixel that is beyond doubt."""


@dataclass(frozen=True)
class Instance:
    """One object. Its `logits` are positive on it, and cover only a box from `corner` on."""

    logits: Array
    corner: tuple[int, int]
    confidence: float
    kind: int = 0

    @property
    def box(self) -> Box:
        (top, left), (height, width) = self.corner, self.logits.shape
        return slice(top, top + height), slice(left, left + width)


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
            mask[each.box] |= each.logits > 0
        return mask

    def redrawn(self, mask: Mask, logits: Floats | None = None) -> Self:
        """This prediction with `mask` as its one instance, as sure as `logits` are if given."""
        size = mask.shape[0], mask.shape[1]
        if not mask.any():
            return replace(self, size=size, instances=())
        box = padded_box(mask, SURE)
        signs = mask[box].view(np.int8) * np.int8(2) - np.int8(1)
        margins = np.int8(SURE) if logits is None else (signs * logits[box]).clip(0.1, SURE)
        instance = Instance(signs * margins, (box[0].start, box[1].start), self.confidence)
        return replace(self, size=size, instances=(instance,))
