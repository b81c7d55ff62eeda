"""An export from start to end: check everything, then write."""

import contextlib
import dataclasses
import functools
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from coseg.corrections import load_corrections
from coseg.errors import CosegError, UnreadablePhotoError
from coseg.exports.coco import Coco
from coseg.exports.cutout import Alpha, Cutout
from coseg.exports.masks import CONVENTIONS, Masks
from coseg.exports.options import Exported, Options
from coseg.exports.target import Target, listed, source_of
from coseg.exports.voc import Voc
from coseg.exports.yolo import Yolo
from coseg.folder import OwnedFolder, write_atomically
from coseg.photos.decode import digest
from coseg.photos.names import fold
from coseg.results import Result, Results
from coseg.workers import full_size_photos, local_workers

TARGETS: dict[str, type[Target]] = {
    "cutout": Cutout,
    "alpha": Alpha,
    **dict.fromkeys(CONVENTIONS, Masks),
    "coco": Coco,
    "yolo": Yolo,
    "voc": Voc,
}


def run_export(
    results: Results,
    directory: Path,
    to: str,
    options: Options,
    progress: Callable[[float], None] | None,
) -> Exported:
    """Carry out `coseg.export`."""
    _check_corrections_are_saved(results)
    target = _choose(results, to, options)
    names = _distinct_names(target)
    beside_photos = to == "onetrainer" and _is_same_folder(directory, results.location.photos)
    folder = None if beside_photos else OwnedFolder(directory, f"{to} export")
    write = folder.write if folder else functools.partial(_add, directory)

    def export_one(photo: Result) -> None:
        with full_size_photos.holding(photo.size), _naming(photo):
            for name, data in zip(target.names(photo), target.convert(photo), strict=True):
                write(name, data)

    with local_workers() as workers:
        if changed := list(filter(None, workers.map(_path_if_changed, target.photos))):
            raise CosegError(
                f"These photos or their masks have moved or changed since the run: "
                f"{listed(changed)}. Put them back, or run coseg again."
            )
        if folder:
            folder.claim(names, inputs=map(source_of, results))
        else:
            _check_only_adds(target, directory)
        for done, _ in enumerate(workers.map(export_one, target.photos), 1):
            if progress:
                progress(done / len(target.photos))
    for name, data in zip(target.index_names, target.index(), strict=True):
        write(name, data)
    if folder:
        folder.prune(names)
    return Exported(
        files=tuple(directory / name for name in names),
        photos=tuple(photo.path for photo in target.photos),
        absent=tuple(photo.path for photo in results if photo.status == "absent"),
        failed=tuple(photo.path for photo in results if photo.status == "failed"),
        notices=tuple(target.notices()),
    )


def _check_corrections_are_saved(results: Results) -> None:
    corrections = load_corrections(results.location.out)
    if unsaved := [
        each.path
        for each in results
        if each.digest in corrections and each.correction != corrections[each.digest].fingerprint()
    ]:
        raise CosegError(
            f"These photos have corrections that their masks do not follow yet: {listed(unsaved)}. "
            "Save in `coseg review`, or repeat `coseg run`."
        )


def _choose(results: Results, to: str, options: Options) -> Target:
    """The target, with the photos that it is to cover."""
    if to not in TARGETS:
        raise CosegError(f"There is no target {to!r}. Choose one of {', '.join(TARGETS)}.")
    kind = TARGETS[to]
    for option, value in dataclasses.asdict(options).items():
        if value and option not in kind.takes:
            takers = ", ".join(name for name, other in TARGETS.items() if option in other.takes)
            raise CosegError(
                f"--{option.replace('_', '-')} is for {takers}, not {to}. Leave it out."
            )

    failed = [each for each in results if each.status == "failed"]
    still_there = [each.path for each in failed if os.path.lexists(source_of(each))]
    if kind.needs_every_mask and still_there:
        raise CosegError(
            f"{to} needs a mask for every photo, and these failed: {listed(still_there)}. "
            "Move them out of the folder of photos, or replace them and run coseg again."
        )
    skips_absent = "include_absent" in kind.takes and not options.include_absent
    wanted = {"found"} if skips_absent else {"found", "absent"}
    photos = [each for each in results if each.status in wanted]
    if not photos:
        raise CosegError(f"There is nothing to export: {results.summary()}.")
    return kind(to, photos, options)


def _distinct_names(target: Target) -> list[str]:
    """Every file of the export, unless photos would share one on some file system."""
    names = [(name, photo.path) for photo in target.photos for name in target.names(photo)]
    users = defaultdict(list)
    for name, path in names:
        users[fold(name)].append(path)
    if clashes := dict.fromkeys(" and ".join(paths) for paths in users.values() if len(paths) > 1):
        raise CosegError(
            f"{target.name} cannot tell these photos apart by name: {listed(clashes)}. "
            "Rename them and run coseg again."
        )
    return [*(name for name, _ in names), *target.index_names]


def _path_if_changed(photo: Result) -> str | None:
    with contextlib.suppress(UnreadablePhotoError):
        is_same = digest(source_of(photo)) == photo.digest
        if is_same and photo.mask_name and (photo.location.out / photo.mask_name).is_file():
            return None
    return photo.path


def _is_same_folder(directory: Path, photos: Path | None) -> bool:
    return photos is not None and os.path.realpath(directory) == os.path.realpath(photos)


def _check_only_adds(target: Target, directory: Path) -> None:
    """Among the user's photos nothing is replaced. A file that is right already may stay."""
    in_the_way = [
        name
        for photo in target.photos
        for position, name in enumerate(target.names(photo))
        if os.path.lexists(directory / name)
        and not _holds(directory / name, target.convert(photo)[position])
    ]
    if in_the_way:
        raise CosegError(
            f"coseg replaces no file in the folder of photos, and these differ from the new masks: "
            f"{listed(in_the_way)}. Delete or move them first."
        )


def _holds(path: Path, data: bytes) -> bool:
    try:
        return path.is_file() and path.read_bytes() == data
    except OSError:
        return False


def _add(directory: Path, name: str, data: bytes) -> None:
    if not os.path.lexists(directory / name):
        write_atomically(directory / name, data)


@contextlib.contextmanager
def _naming(photo: Result) -> Iterator[None]:
    try:
        yield
    except UnreadablePhotoError as error:
        raise CosegError(f"Cannot export {photo.path}: {error}") from error
