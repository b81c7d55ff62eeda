"""The reasons to refuse an export before it writes anything."""

import contextlib
import os
from collections import defaultdict
from pathlib import Path

from coseg.core.errors import CosegError, listed
from coseg.core.workers import Workers
from coseg.exports.target import Target
from coseg.io.find import find_photos
from coseg.io.identity import change_of
from coseg.io.names import fold
from coseg.pipeline.result import Result, source_of
from coseg.pipeline.results import Results
from coseg.store.corrections import CORRECTIONS


def check_corrections_are_saved(results: Results) -> None:
    """Refuse masks that lack a correction, or still obey one that was dropped."""
    if unsaved := results.unsaved_corrections():
        if not (file := results.location.out / CORRECTIONS).exists():
            raise CosegError(
                f"{file} is gone, but these masks still obey it: {listed(unsaved)}. "
                "Put it back, or repeat `coseg run` to drop the corrections."
            )
        raise CosegError(
            f"These photos have corrections that their masks do not follow yet: {listed(unsaved)}. "
            "Save in `coseg review`, or repeat `coseg run`."
        )


def added_photos(results: Results) -> list[str]:
    """The photos that have come into the run's folders since, and so have no mask."""
    if (root := results.location.photos) is None:
        return []
    known, found = {*(each.path for each in results), *results.skipped}, list[Path]()
    for folder in ["."] if results.folders is None else results.folders:
        with contextlib.suppress(CosegError):  # It is gone, or has no photos.
            found += find_photos([root / folder], ignore=results.location.out).photos
    return sorted({file.relative_to(root).as_posix() for file in found} - known)


def check_coverage(target: Target, added: list[str]) -> None:
    """Refuse an export of nothing, or one without a mask that its tool will look for."""
    failed = (each for each in target.results if each.status == "failed")
    still_there = [each.path for each in failed if each.source and os.path.lexists(each.source)]
    if target.needs_every_mask and still_there:
        raise CosegError(
            f"{target.name} needs a mask for every photo, and these failed: {listed(still_there)}. "
            "Move them out of the folder of photos, or replace them and run coseg again."
        )
    # Without a record of what was searched, the run may have left these out on purpose.
    if target.needs_every_mask and added and target.results.folders is not None:
        raise CosegError(
            f"{target.name} needs a mask for every photo, and these were added since the run: "
            f"{listed(added)}. Repeat `coseg run`, with --only-new to leave the others as they are."
        )
    if not target.photos:
        raise CosegError(
            f"There is nothing to export: {target.results.summary()}. "
            "Look at the run's report.html, and correct the masks with `coseg review`."
        )


def check_names_differ(target: Target) -> None:
    """Refuse photos that would share a file on some file system."""
    users = defaultdict(list)
    for photo in target.photos:
        for name in target.names(photo):
            users[fold(name)].append(photo.path)
    if clashing := {path: None for paths in users.values() if len(paths) > 1 for path in paths}:
        raise CosegError(
            f"{target.name} cannot tell these photos apart by name: {listed(clashing)}. "
            "Give each a name of its own, and run coseg again."
        )


def check_files_are_unchanged(target: Target, workers: Workers) -> None:
    """Refuse photos that are not those of the run, and masks that are gone."""
    photos, out = target.results.location.photos, target.results.location.folder
    remedy = f"or run `coseg run` on the photos as they are now, into {out}."
    if photos and not photos.is_dir():
        raise CosegError(f"The photos are no longer in {photos}. Put them back, {remedy}")
    if changed := list(filter(None, workers.map(_path_if_changed, target.photos))):
        cure = f"Put them back in {photos}, {remedy}" if photos else "Mask them again."
        raise CosegError(
            f"These photos have moved or changed since the run: {listed(changed)}. {cure}"
        )
    if missing := [str(photo.mask_name) for photo in target.photos if not photo.has_mask]:
        raise CosegError(
            f"{out or 'A run'} has lost these masks: {listed(missing)}. Repeat `coseg run`."
        )


def check_only_adds(target: Target, directory: Path, workers: Workers) -> None:
    """Among the user's photos nothing is replaced. A file that is right already may stay."""

    def differing(photo: Result) -> list[str]:
        return [
            name
            for position, name in enumerate(target.names(photo))
            if os.path.lexists(directory / name)
            and not _holds(directory / name, target.convert(photo)[position])
        ]

    if in_the_way := [name for names in workers.map(differing, target.photos) for name in names]:
        raise CosegError(
            f"coseg replaces no file in the folder of photos, and these differ from the new masks: "
            f"{listed(in_the_way)}. Delete or move them first."
        )


def _path_if_changed(photo: Result) -> str | None:
    return photo.path if change_of(source_of(photo), photo.digest) else None


def _holds(path: Path, data: bytes) -> bool:
    try:
        return path.is_file() and path.read_bytes() == data
    except OSError:
        return False
