"""The results of a run, and their form on disk."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self, overload

import numpy as np

from coseg import __version__
from coseg.arrays import Mask, Size
from coseg.corrections import load_corrections, save_correction
from coseg.documents import encode_document, open_document
from coseg.errors import CosegError, must_read
from coseg.folder import OwnedFolder
from coseg.marks import Marks
from coseg.photos.decode import read_mask

FORMAT = 1
INDEX, REPORT = "results.json", "report.html"

Status = Literal["found", "absent", "failed"]


def status_of(*, is_empty: bool, marks: Marks, no_absent: bool) -> Status:
    """An empty mask means absent, unless the run rules that out and no example says so."""
    return "absent" if is_empty and (marks.example or not no_absent) else "found"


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
    correction
        The fingerprint of the correction that the mask obeys, if there is one.
    """

    path: str
    group: str
    status: Status
    confidence: float = 0.0
    error: str | None = None
    size: Size = (0, 0)
    digest: str | None = field(default=None, repr=False)
    details: Mapping[str, float] = field(default_factory=dict, repr=False)
    hints: Marks = field(default=Marks(), repr=False)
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
            if each.digest
            and each.correction != corrections.get(each.digest, Marks()).fingerprint()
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
        from coseg.report import render_report  # It shows results, so it imports this module.

        folder.write(INDEX, encode_document(self._to_json(folder.path), FORMAT))
        folder.write(REPORT, render_report(self))
        folder.prune([*self.files(), INDEX, REPORT])

    @classmethod
    def load(cls, out: str | os.PathLike[str]) -> Self:
        """Open the output folder of an earlier run."""
        out = Path(out).resolve()
        if not (out / INDEX).is_file():
            raise CosegError(f"{out} has no {INDEX}. Give the folder that `coseg run -o` wrote.")
        with open_document(out / INDEX, "a coseg results file", FORMAT) as fields:
            places = [Path(os.path.normpath(out / place)) for place in fields["photos"]]
            location = Location(next(filter(Path.is_dir, places), next(iter(places), None)), out)
            images = tuple(_result_from_json(image, location) for image in fields["images"])
            return cls(images=images, location=location, **{key: fields[key] for key in _PLAIN})

    def _to_json(self, out: Path) -> dict[str, Any]:
        # Two ways to the photos: one survives moving the output alone, the other moving both.
        places, photos, out = [], self.location.photos, out.resolve()
        if photos:
            places.append(photos.as_posix())
            if photos.resolve().anchor == out.anchor:
                places.append(Path(os.path.relpath(photos.resolve(), out)).as_posix())
        return {
            "version": __version__,
            "photos": places,
            **{key: getattr(self, key) for key in _PLAIN},
            "images": [_result_to_json(result) for result in self],
        }


_PLAIN = ("method", "parameters", "model", "device", "seconds", "notices", "skipped", "learned")


def _result_to_json(result: Result) -> dict[str, Any]:
    optional = {
        "error": result.error,
        "preview": result.preview_name,
        "sha256": result.digest,
        "details": result.details,
        "hints": result.hints.to_json(),
        "correction": result.correction,
    }
    return {
        "path": result.path,
        "mask": result.mask_name,
        "status": result.status,
        "confidence": result.confidence,
        "group": result.group,
        "height": result.size[0],
        "width": result.size[1],
        **{key: value for key, value in optional.items() if value},
    }


def _result_from_json(fields: dict[str, Any], location: Location) -> Result:
    return Result(
        path=fields["path"],
        group=fields["group"],
        status=fields["status"],
        confidence=fields["confidence"],
        error=fields.get("error"),
        size=(fields["height"], fields["width"]),
        digest=fields.get("sha256"),
        details=fields.get("details", {}),
        hints=Marks.from_json(fields.get("hints", {})),
        correction=fields.get("correction"),
        mask_name=fields["mask"],
        preview_name=fields.get("preview"),
        location=location,
    )
