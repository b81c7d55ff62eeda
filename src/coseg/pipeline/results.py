"""The results of a run, as Python sees them."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, overload

import numpy as np

from coseg import __version__
from coseg.core.arrays import Mask, Size
from coseg.core.errors import must_read
from coseg.core.photo import Photo
from coseg.core.prompts import Prompt
from coseg.io.decode import read_mask
from coseg.report import render_report
from coseg.store.corrections import is_followed, load_corrections, save_correction
from coseg.store.documents import encode_document
from coseg.store.folder import OwnedFolder
from coseg.store.results_file import (
    FORMAT,
    INDEX,
    REPORT,
    Entry,
    PromptsByOption,
    ResultsFile,
    Status,
    read_results,
)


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
    preview_name: str | None = field(default=None, repr=False)
    location: Location = field(repr=False, compare=False)

    @property
    def mask(self) -> Mask:
        """Boolean ``(height, width)``, read anew on each use; of size zero if the photo failed."""
        if self.mask_name is None:
            return np.zeros((0, 0), bool)
        file = self.location.out / self.mask_name
        with must_read(f"The mask {file}"):
            return read_mask(file)

    @property
    def source(self) -> Path | None:
        """The photo's file, unless it was given in memory."""
        return self.location.photos and self.location.photos / self.path


@dataclass(frozen=True, kw_only=True, repr=False)
class Results(Sequence[Result]):
    """One `Result` for each photo, in input order.

    Attributes
    ----------
    method, parameters, model
        The method's name and fields, and the saved model that was applied, if any.
    device
        Where the photos were described.
    learned
        For each group, titled sets of named shares that the method learned.
    skipped
        Files that were not taken for photos, with the reason.
    notices
        What the user should know about the run.
    """

    images: tuple[Result, ...]
    location: Location
    method: str
    parameters: Mapping[str, Any]
    model: str | None = None
    device: str = "cpu"
    learned: Mapping[str, Mapping[str, Mapping[str, float]]] = field(default_factory=dict)
    skipped: Mapping[str, str] = field(default_factory=dict)
    notices: Sequence[str] = ()
    seconds: float = 0.0

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | Sequence[Result]:
        return self.images[index]

    def __len__(self) -> int:
        return len(self.images)

    def __repr__(self) -> str:
        return f"<Results: {self.summary()}>"

    def summary(self) -> str:
        """How many photos were found, absent, failed and skipped."""
        counts = Counter(result.status for result in self)
        return (
            f"{counts['found']} found, {counts['absent']} absent, "
            f"{counts['failed']} failed, {len(self.skipped)} skipped"
        )

    def unsaved_corrections(self) -> list[str]:
        """The photos whose corrections were made, changed or undone after their masks were."""
        corrections = load_corrections(self.location.out)
        return [
            each.path
            for each in self
            if each.digest and not is_followed(corrections.get(each.digest, ()), each.correction)
        ]

    def files(self) -> list[str]:
        """The masks and previews, relative to the output folder."""
        return [name for each in self for name in (each.mask_name, each.preview_name) if name]

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the masks, ``results.json``, ``report.html`` and any corrections to a folder."""
        folder = OwnedFolder(Path(out))
        sources = [each.source for each in self if each.source]
        folder.claim([*self.files(), INDEX, REPORT], inputs=sources)
        for name in self.files():
            folder.write(name, (self.location.out / name).read_bytes())
        own, theirs = load_corrections(self.location.out), load_corrections(folder.path)
        for each in self:
            if each.digest in own and each.digest not in theirs:
                save_correction(folder.path, each.digest, each.path, own[each.digest])
        self.complete(folder)

    def complete(self, folder: OwnedFolder) -> None:
        """Add the index and the report to a folder that holds `files`, and drop what is stale."""
        index = self.index_for(folder.path)
        folder.write(INDEX, encode_document(index))
        folder.write(REPORT, render_report(index))
        folder.prune([*self.files(), INDEX, REPORT])

    @classmethod
    def load(cls, out: str | os.PathLike[str]) -> Self:
        """Open the output folder of an earlier run."""
        out = Path(out).resolve()
        index = read_results(out)
        places = [Path(os.path.normpath(out / place)) for place in index.photos]
        location = Location(next(filter(Path.is_dir, places), next(iter(places), None)), out)
        images = tuple(_result(entry, location) for entry in index.images)
        return cls(images=images, location=location, **{key: getattr(index, key) for key in _PLAIN})

    def index_for(self, out: Path) -> ResultsFile:
        """The content of ``results.json``, were it in the folder `out`."""
        # Two ways to the photos: one survives moving the output alone, the other moving both.
        places, photos, out = [], self.location.photos, out.resolve()
        if photos:
            places.append(photos.as_posix())
            if photos.resolve().anchor == out.anchor:
                places.append(Path(os.path.relpath(photos.resolve(), out)).as_posix())
        plain = {key: getattr(self, key) for key in _PLAIN}
        return ResultsFile(FORMAT, __version__, places, **plain, images=list(map(_entry, self)))


_PLAIN = ("method", "parameters", "model", "device", "seconds", "notices", "skipped", "learned")
# The fields of a `Result` that an `Entry` holds as they are, and their names there.
_KEYS = {key: key for key in ("path", "group", "status", "confidence", "error", "details")}
_KEYS |= {"correction": "correction", "digest": "sha256"}
_KEYS |= {"mask_name": "mask", "preview_name": "preview"}


def _entry(result: Result) -> Entry:
    hints = PromptsByOption.of(result.prompts) if result.prompts else None
    fields = {key: getattr(result, name) for name, key in _KEYS.items()}
    return Entry(**fields, height=result.size[0], width=result.size[1], hints=hints)


def _result(entry: Entry, location: Location) -> Result:
    prompts = entry.hints.in_order() if entry.hints else ()
    fields = {name: getattr(entry, key) for name, key in _KEYS.items()}
    return Result(**fields, size=(entry.height, entry.width), prompts=prompts, location=location)
