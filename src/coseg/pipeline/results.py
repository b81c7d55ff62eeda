"""The results of a run, as Python sees them."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, overload

from coseg import __version__
from coseg.core.errors import CosegError, listed
from coseg.core.kinds import Recipe, Sorting
from coseg.core.png import is_encoded_here
from coseg.core.prompts import standing_edit
from coseg.pipeline.earlier import Changes, Earlier
from coseg.pipeline.edits import edited, keep_edits, with_edits
from coseg.pipeline.inputs import numbered
from coseg.pipeline.notebook import grid
from coseg.pipeline.result import NO_RECIPE, Location, Result
from coseg.report import render_report
from coseg.store.corrections import is_followed, load_corrections, save_correction
from coseg.store.documents import encode_document
from coseg.store.folder import OwnedFolder
from coseg.store.journal import Journal
from coseg.store.results_file import (
    FORMAT,
    INDEX,
    REPORT,
    Entry,
    PromptsByOption,
    ResultsFile,
    read_results,
)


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
    folders
        Those that were searched, relative to the photos. None if that was not recorded.
    sorting
        The kinds that the photos, or their instances, were sorted into.
    changes
        After a rerun, how many masks are ``new``, ``changed``, ``kept`` and ``removed``.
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
    version: str = __version__
    folders: Sequence[str] | None = None
    sorting: Sorting | None = None
    changes: Changes | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        recipe = Recipe(self.method, self.parameters, self.sorting)
        images = (
            replace(each, recipe=recipe) if each.recipe is NO_RECIPE else each for each in self
        )
        object.__setattr__(self, "images", tuple(images))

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

    def _repr_html_(self) -> str:
        return grid(self, self.summary(), self.notices)

    def summary(self) -> str:
        """How many photos were found, absent, failed and skipped."""
        counts = Counter(result.status for result in self)
        return (
            f"{counts['found']} found, {counts['absent']} absent, "
            f"{counts['failed']} failed, {len(self.skipped)} skipped"
        )

    def unsaved_corrections(self) -> list[str]:
        """The photos whose corrections were made, changed or undone after their masks were."""
        if self.location.folder is None:
            return []
        corrections = load_corrections(self.location.out)
        return [
            each.path
            for each in self
            if each.digest
            and not each.edit
            and not is_followed(corrections.get(each.digest, ()), each.correction)
        ]

    def files(self) -> list[str]:
        """The masks and previews, relative to the output folder."""
        return [name for each in self for name in (each.mask_name, each.preview_name) if name]

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the masks, ``results.json``, ``report.html`` and any corrections to a folder.

        Masks that were edited there are kept.
        """
        with OwnedFolder(Path(out)).held("a Python program") as folder:
            earlier = earlier_in(folder)
            results = self.current()
            earlier.check_none_is_lost(results)
            sources = [each.source for each in results if each.source]
            folder.claim([*results.files(), INDEX, REPORT], inputs=sources)
            journal = Journal(folder.path)
            for name in results.files():
                journal.note(name, content := (results.location.out / name).read_bytes())
                folder.write(name, content)
            own, theirs = load_corrections(results.location.out), load_corrections(folder.path)
            for each in results:
                if each.digest in own and each.digest not in theirs:
                    save_correction(folder.path, each.digest, each.path, own[each.digest])
            edits = (
                each.edit or standing_edit(theirs.get(str(each.digest), ())) for each in results
            )
            images = [
                edited(each, e) if e else each for each, e in zip(results, edits, strict=True)
            ]
            replace(results, images=keep_edits(images, folder)).complete(folder)

    def complete(self, folder: OwnedFolder) -> None:
        """Add the index and the report to a folder that holds `files`, and drop what is stale."""
        self._write_index(folder)
        folder.prune([*self.files(), INDEX, REPORT])
        Journal(folder.path).close()

    def with_edits_kept(self, folder: OwnedFolder, only: int | None = None) -> Self:
        """Make corrections of the masks that were edited in `folder`, which holds these results.

        With `only`, just the photo at that position is looked at.
        """
        images, span = list(self), slice(None) if only is None else slice(only, only + 1)
        images[span] = with_edits(images[span], Journal(folder.path))
        results = replace(self, images=keep_edits(images, folder))
        if any(each.edit for each in images):
            results._write_index(folder)
        return results

    @classmethod
    def load(cls, out: str | os.PathLike[str]) -> Self:
        """Open the output folder of a finished run. The status of an edited mask follows it."""
        if Journal(Path(out)).is_open:
            raise CosegError(
                f"A run or a save into {out} is under way or was stopped, so its masks are not "
                "all there yet. Let it finish, or repeat it."
            )
        return cls.of_index(Path(out))._as_masks_stand()

    def current(self) -> Self:
        """These results after whatever has since happened in their folder."""
        out = self.location.out
        if not (out / INDEX).exists():
            return self._as_masks_stand()
        loaded, originals = self.load(out), {each.digest: each.original for each in self}
        images = tuple(replace(each, original=originals.get(each.digest)) for each in loaded)
        return replace(loaded, images=images)

    @classmethod
    def of_index(cls, out: Path) -> Self:
        """What ``results.json`` says, whatever has become of the masks."""
        out = out.resolve()
        index = read_results(out)
        places = [Path(os.path.normpath(out / place)) for place in index.photos]
        location = Location(next(filter(Path.is_dir, places), next(iter(places), None)), out)
        images = tuple(_result(entry, location) for entry in index.images)
        return cls(images=images, location=location, **{key: getattr(index, key) for key in _PLAIN})

    def _as_masks_stand(self) -> Self:
        return replace(self, images=with_edits(self, Journal(self.location.out)))

    def _write_index(self, folder: OwnedFolder) -> None:
        index = self.index_for(folder.path)
        folder.write(INDEX, encode_document(index))
        folder.write(REPORT, render_report(index))

    def index_for(self, out: Path) -> ResultsFile:
        """The content of ``results.json``, were it in the folder `out`."""
        # Two ways to the photos: one survives moving the output alone, the other moving both.
        places, photos, out = [], self.location.photos, out.resolve()
        if photos:
            places.append(photos.as_posix())
            if photos.resolve().anchor == out.anchor:
                places.append(Path(os.path.relpath(photos.resolve(), out)).as_posix())
        plain = {key: getattr(self, key) for key in _PLAIN}
        return ResultsFile(FORMAT, photos=places, **plain, images=list(map(_entry, self)))


def collected(loose: Result | Iterable[Result]) -> Results:
    """Predictions, or some of a run's results. Those that share a name are named by position."""
    given = list(loose) if isinstance(loose, Iterable) else [loose]
    if not given or not all(isinstance(each, Result) for each in given):
        raise CosegError("Give the results of coseg.segment or Model.predict, or an output folder.")
    uses = Counter(each.path for each in given)
    images = tuple(
        replace(each, path=number + Path(each.path).suffix, original=each.source or each.original)
        if uses[each.path] > 1
        else each
        for each, number in zip(given, numbered(len(given)), strict=True)
    )
    return Results(images=images, location=Location(), method="", parameters={})


def earlier_in(folder: OwnedFolder) -> Earlier:
    """What a folder holds, once its edited masks are safe from being written over."""
    has_index = (folder.path / INDEX).exists()
    results = Results.of_index(folder.path).with_edits_kept(folder) if has_index else ()
    unlisted = folder.names - {each.mask_name for each in results}
    masks = (folder.path / name for name in sorted(unlisted) if name.startswith("masks/"))
    if foreign := [m for m in masks if m.is_file() and not is_encoded_here(m.read_bytes())]:
        raise CosegError(
            f"These masks were edited, but no {INDEX} says which photos they belong to: "
            f"{listed(map(str, foreign))}. Move them away, and give each with --example."
        )
    return Earlier(results, results.sorting if isinstance(results, Results) else None)


_PLAIN = {"version", "method", "parameters", "model", "device", "seconds", "notices", "skipped"}
_PLAIN |= {"learned", "folders", "sorting"}
# The fields of a `Result` that an `Entry` holds as they are, and their names there.
_KEYS = {key: key for key in ("path", "group", "status", "confidence", "error", "details")}
_KEYS |= {"correction": "correction", "digest": "sha256"}
_KEYS |= {"mask_name": "mask", "mask_digest": "mask_sha256", "preview_name": "preview"}


def _entry(result: Result) -> Entry:
    hints = PromptsByOption.of(result.prompts) if result.prompts else None
    fields = {key: getattr(result, name) for name, key in _KEYS.items()}
    return Entry(**fields, height=result.size[0], width=result.size[1], hints=hints)


def _result(entry: Entry, location: Location) -> Result:
    prompts = entry.hints.in_order() if entry.hints else ()
    fields = {name: getattr(entry, key) for name, key in _KEYS.items()}
    return Result(**fields, size=(entry.height, entry.width), prompts=prompts, location=location)
