"""One photo under review."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from coseg.core.arrays import Mask
from coseg.core.grids import resize_mask
from coseg.core.photo import Photo
from coseg.core.prompts import Prompts, standing_edit
from coseg.io.identity import change_of
from coseg.pipeline.engine import Answer, Fit
from coseg.pipeline.result import Result, status_of
from coseg.store.corrections import is_followed
from coseg.store.results_file import Status

COMPARED_SIZE = (160, 160)


@dataclass(frozen=True, eq=False)
class Draft:
    """An answer that is not saved yet.

    Attributes
    ----------
    photo, fit
        The prompts and the model that it follows from. An example needs no model.
    is_change
        Whether a person would see it differ from the saved mask.
    """

    answer: Answer
    is_change: bool
    photo: Photo
    fit: Fit | None


def differs(one: Mask, other: Mask) -> bool:
    """Whether two masks, of any sizes, differ by more than the slivers that refined edges leave."""
    difference = resize_mask(one, COMPARED_SIZE) ^ resize_mask(other, COMPARED_SIZE)
    core = cv2.erode(difference.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,))
    return bool(core.any() or one.any() != other.any())


@dataclass(frozen=True, eq=False)
class PhotoState:
    """What is saved of a photo, and what has happened since.

    Attributes
    ----------
    photo
        With its latest correction.
    draft
        None while the saved mask stands.
    revision
        The board's revision when this photo last changed.
    saved_at
        The board's revision when `result` arrived.
    """

    result: Result
    photo: Photo
    draft: Draft | None = None
    revision: int = 0
    saved_at: int = 0

    @cached_property
    def is_saved(self) -> bool:
        """Whether the saved mask is that of the results, and obeys this photo's correction."""
        return not self.result.is_overtaken and is_followed(
            self.photo.correction, self.result.correction
        )

    def fault(self) -> str | None:
        """Why the photo can no longer be used, and the remedy; None if all is well."""
        result = self.result
        if (
            result.source
            and not result.error
            and (change := change_of(result.source, result.digest))
        ):
            return (
                f"{result.source} {change}. Put it back, or run `coseg run` on the photos as they "
                f"are now, into {result.location.out}. Corrections are kept."
            )
        return result.error

    def status(self, no_absent: bool) -> Status:
        if self.draft is None:
            return self.result.status
        return status_of(self.photo, is_empty=self.draft.answer.is_empty, no_absent=no_absent)

    def to_json(self, no_absent: bool) -> dict[str, Any]:
        change = self.draft.answer if self.draft and self.draft.is_change else None
        points = self.photo.prompts.points(self.photo.prompts.size)
        return {
            "path": self.result.path,
            "group": self.result.group,
            "size": self.result.size,
            "error": self.result.error,
            "status": self.status(no_absent),
            "confidence": (self.draft.answer if self.draft else self.result).confidence,
            "corrected": bool(self.photo.correction),
            "frozen": Prompts(self.photo.correction).is_mask,
            "edited": bool(standing_edit(self.photo.correction)),
            "include": tuple((each.x, each.y) for each in points if each.is_object),
            "exclude": tuple((each.x, each.y) for each in points if not each.is_object),
            "changed": change is not None,
            "preview": f"draft{zlib.crc32(change.mask)}" if change else f"saved{self.saved_at}",
            "revision": self.revision,
        }
