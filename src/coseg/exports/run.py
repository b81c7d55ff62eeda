"""An export from start to end: check everything, then write."""

import functools
import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from coseg.core.errors import CosegError, must_read
from coseg.core.workers import full_size_photos, local_workers
from coseg.exports import checks
from coseg.exports.options import Exported
from coseg.exports.target import GALLERY, Target
from coseg.io.files import write_atomically
from coseg.pipeline.result import Result
from coseg.store.folder import OwnedFolder


def run_export(
    target: Target, directory: Path, progress: Callable[[float], None] | None
) -> Exported:
    """Carry out `coseg.export`."""
    results, photos, report = target.results, target.photos, progress or id
    checks.check_corrections_are_saved(results)
    added = checks.added_photos(results)
    checks.check_coverage(target, added)

    with local_workers() as workers, ExitStack() as stack:
        checks.check_files_are_unchanged(target, workers)
        for done, _ in enumerate(workers.map(target.check, photos), 1):
            report(done / len(photos) / 2)
        checks.check_names_differ(target)
        names = [*(name for photo in photos for name in target.names(photo)), *target.index_names]
        if folder := _folder_for(target, directory):
            stack.enter_context(folder.held("`coseg export`"))
            folder.claim(names, inputs=[each.source for each in results if each.source])
        else:
            checks.check_only_adds(target, directory, workers)
        write = folder.write if folder else functools.partial(_add, directory)

        def export_one(photo: Result) -> None:
            with full_size_photos.holding(photo.size), must_read(f"The photo {photo.path}"):
                for name, data in zip(target.names(photo), target.convert(photo), strict=True):
                    write(name, data)

        for done, _ in enumerate(workers.map(export_one, photos), 1):
            report((1 + done / len(photos)) / 2)
        for name, data in zip(target.index_names, target.index(), strict=True):
            write(name, data)
        if folder:
            folder.prune(names)
    return Exported(
        files=tuple(directory / name for name in names if name != GALLERY),
        gallery=directory / GALLERY if GALLERY in names else None,
        photos=tuple(photo.path for photo in photos),
        absent=tuple(photo.path for photo in results if photo.status == "absent"),
        failed=tuple(photo.path for photo in results if photo.status == "failed"),
        added=tuple(added),
        instances=target.counts(),
        notices=tuple(target.notices()),
    )


def _folder_for(target: Target, directory: Path) -> OwnedFolder | None:
    """The export's own folder, or None for OneTrainer's masks in the folder of photos."""
    photos = target.results.location.photos if target.name == "onetrainer" else None
    if photos and os.path.realpath(directory) == os.path.realpath(photos):
        return None
    try:
        return OwnedFolder(directory, f"{target.name} export")
    except CosegError as error:
        if photos:
            raise CosegError(f"{error} For masks beside the photos, give {photos}.") from error
        raise


def _add(directory: Path, name: str, data: bytes) -> None:
    if not os.path.lexists(directory / name):
        write_atomically(directory / name, data)
