"""One photo under review."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from coseg.arrays import Mask
from coseg.marks import Marks
from coseg.methods.base import Segment
from coseg.pipeline.inputs import Item
from coseg.pipeline.steps import Fit
from coseg.png import decode_mask, encode_mask
from coseg.results import Result, Status, status_of
from coseg.vision.resize import resize_mask

COMPARED_SIZE = (160, 160)


@dataclass(frozen=True, eq=False)
class Draft:
    """An answer that is not saved yet, packed so that thousands fit in memory.

    Attributes
    ----------
    item, fit
        The marks and the model that it follows from. An example needs no model.
    is_change
        Whether a person would see it differ from the saved mask.
    """

    png: bytes
    confidence: float
    is_empty: bool
    is_change: bool
    item: Item
    fit: Fit | None

    @classmethod
    def of(cls, segment: Segment, saved: Mask, item: Item, fit: Fit | None) -> Self:
        mask, confidence = segment.mask, float(segment.confidence)
        return cls(encode_mask(mask), confidence, not mask.any(), differs(mask, saved), item, fit)

    def segment(self) -> Segment:
        return Segment(decode_mask(self.png), self.confidence)


def differs(one: Mask, other: Mask) -> bool:
    """Whether two masks, of any sizes, differ by more than the slivers that refined edges leave."""
    difference = resize_mask(one, COMPARED_SIZE) ^ resize_mask(other, COMPARED_SIZE)
    core = cv2.erode(difference.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,))
    return bool(core.any() or one.any() != other.any())


@dataclass(frozen=True, eq=False)
class Photo:
    """What is saved of a photo, and what has happened since.

    Attributes
    ----------
    item
        As the pipeline takes it: its marks are its hints, then `correction`.
    draft
        None while the saved mask stands.
    revision
        The board's revision when this photo last changed.
    saved_at
        The board's revision when `result` arrived.
    """

    result: Result
    item: Item
    correction: Marks
    draft: Draft | None = None
    revision: int = 0
    saved_at: int = 0

    @cached_property
    def is_saved(self) -> bool:
        """Whether the saved mask obeys this photo's correction."""
        return self.correction.fingerprint() == self.result.correction

    @property
    def looks_saved(self) -> bool:
        """Whether the saved preview will do."""
        return self.draft is None or not self.draft.is_change

    def status(self, no_absent: bool) -> Status:
        if self.draft is None:
            return self.result.status
        return status_of(is_empty=self.draft.is_empty, marks=self.item.marks, no_absent=no_absent)

    def to_json(self, no_absent: bool) -> dict[str, Any]:
        marks, change = self.item.marks, None if self.looks_saved else self.draft
        return {
            "path": self.result.path,
            "group": self.result.group,
            "size": self.result.size,
            "error": self.result.error,
            "status": self.status(no_absent),
            "confidence": (self.draft or self.result).confidence,
            "corrected": bool(self.correction),
            "frozen": bool(self.correction.example),
            "include": () if marks.example else marks.include,
            "exclude": () if marks.example else marks.exclude,
            "changed": change is not None,
            "preview": f"draft{zlib.crc32(change.png)}" if change else f"saved{self.saved_at}",
            "revision": self.revision,
        }
