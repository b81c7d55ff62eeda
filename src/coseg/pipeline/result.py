"""The outcome for one photo."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from coseg.core.arrays import Mask, Size
from coseg.core.errors import must_read
from coseg.core.photo import Photo
from coseg.core.prompts import MaskPrompt, Prompt
from coseg.io.masks import read_mask
from coseg.store.results_file import Status


def status_of(photo: Photo, *, is_empty: bool, no_absent: bool) -> Status:
    """An empty mask means absent, unless the run rules that out and no example says so."""
    return "absent" if is_empty and (photo.prompts.is_mask or not no_absent) else "found"


@dataclass(frozen=True)
class Location:
    """Where the photos are (None if they were given in memory) and where the masks are."""

    photos: Path | None
    out: Path


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome for one photo.

    Attributes
    ----------
    path
        Relative to the folder of photos, with forward slashes. Pictures in memory are numbered.
    group
        The name of the photo's group.
    status
        ``"found"``, ``"absent"`` (the mask is all false) or ``"failed"`` (see `error`).
    confidence
        From 0 to 1. Check the lowest first.
    size
        The upright ``(height, width)``; ``(0, 0)`` if the photo failed.
    digest
        The SHA-256 of the photo's content.
    details
        Figures particular to the method.
    prompts, correction
        The prompts that came with the run, and the fingerprint of any that were added since.
    mask_digest
        The SHA-256 of the mask's file as coseg wrote it.
    edit
        What the user has made of that file, until it is kept among the corrections.
    is_overtaken
        Whether a run that did not finish has replaced that file.
    """

    path: str
    group: str
    status: Status
    confidence: float = 0.0
    error: str | None = None
    size: Size = (0, 0)
    digest: str | None = field(default=None, repr=False)
    details: Mapping[str, float] = field(default_factory=dict, repr=False)
    prompts: tuple[Prompt, ...] = field(default=(), repr=False)
    correction: str | None = field(default=None, repr=False)
    mask_name: str | None = field(default=None, repr=False)
    mask_digest: str | None = field(default=None, repr=False)
    edit: MaskPrompt | None = field(default=None, repr=False)
    is_overtaken: bool = field(default=False, repr=False)
    preview_name: str | None = field(default=None, repr=False)
    location: Location = field(repr=False, compare=False)

    @property
    def mask(self) -> Mask:
        """Boolean ``(height, width)``, read anew on each use; of size zero if the photo failed."""
        if self.mask_name is None:
            return np.zeros((0, 0), bool)
        with must_read(f"The mask {self.mask_file}"):
            return read_mask(self.mask_file)

    @property
    def mask_file(self) -> Path:
        return self.location.out / str(self.mask_name)

    @property
    def has_mask(self) -> bool:
        """Whether the photo got a mask, and that is still there."""
        return self.mask_name is not None and self.mask_file.is_file()

    @property
    def png(self) -> bytes | None:
        """The content of the mask's file."""
        return self.mask_file.read_bytes() if self.has_mask else None

    @property
    def source(self) -> Path | None:
        """The photo's file, unless it was given in memory."""
        return self.location.photos and self.location.photos / self.path
