"""One photo under review."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from coseg.core.photo import Photo
from coseg.core.png import encode_mask, is_encoded_here
from coseg.core.prompts import BoxPrompt, MaskPrompt, Point
from coseg.io.identity import change_of
from coseg.pipeline.engine import Answer, Fit
from coseg.pipeline.result import Result, status_of
from coseg.review.corrections import has_verdict
from coseg.store.corrections import is_followed
from coseg.store.results_file import Status


@dataclass(frozen=True, eq=False)
class Draft:
    """An answer that is not saved yet.

    Attributes
    ----------
    photo, fit
        The prompts and the model that it follows from. Prompts that hold a mask need no model.
    is_change
        Whether it differs from the saved mask.
    """

    answer: Answer
    is_change: bool
    photo: Photo
    fit: Fit | None


@dataclass(frozen=True, eq=False)
class PhotoState:
    """What is saved of a photo, and what has happened since.

    Attributes
    ----------
    photo
        With its latest correction.
    draft
        None while the saved mask stands.
    known_fault
        The `fault` when it was last looked for.
    revision
        The board's revision when this photo last changed.
    saved_at
        The board's revision when `result` arrived.
    """

    result: Result
    photo: Photo
    draft: Draft | None = None
    known_fault: str | None = None
    revision: int = 0
    saved_at: int = 0

    @cached_property
    def is_saved(self) -> bool:
        """Whether the saved mask is that of the results, and obeys this photo's correction."""
        return not self.result.is_overtaken and is_followed(
            self.photo.correction, self.result.correction
        )

    @property
    def is_taught(self) -> bool:
        """Whether the corrections of other photos have changed its mask."""
        return bool(
            self.draft and self.draft.is_change and self.is_saved and not self.photo.prompts.base
        )

    def shown(self) -> bytes:
        """The PNG of the mask on show."""
        return self.draft.answer.mask if self.draft else self.saved()

    def saved(self) -> bytes:
        png = self.result.png
        return png if png and is_encoded_here(png) else encode_mask(self.result.mask)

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
        standing = self.photo.prompts.standing
        return {
            "path": self.result.path,
            "group": self.result.group,
            "size": self.result.size,
            "error": self.result.error or self.known_fault,
            "status": self.status(no_absent),
            "confidence": (self.draft.answer if self.draft else self.result).confidence,
            "corrected": bool(self.photo.correction),
            "frozen": has_verdict(self.photo),
            "edited": any(isinstance(each, MaskPrompt) and each.is_edit for each in standing),
            "prompts": msgspec.to_builtins(
                [p for p in standing if isinstance(p, Point | BoxPrompt)]
            ),
            "taught": self.is_taught,
            "changed": change is not None,
            "preview": f"draft{zlib.crc32(change.mask)}{self.is_taught}"
            if change
            else f"saved{self.saved_at}",
            "revision": self.revision,
        }
