"""Finding the photos among the files and folders that a user names."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from coseg.core.errors import CosegError
from coseg.io.files import MARKER

_PHOTO = re.compile(r"\.(jpe?g|jpe|jfif|mpo|png|webp|avif|hei[cf]|hif|tiff?|bmp|gif|jp2|p[bgnp]m)")
_RAW = re.compile(
    r"\.(3fr|arw|cr[23w]|dcr|dng|erf|fff|gpr|iiq|kdc|mef|mos|mrw|nef|nrw|orf|pef|ra[fw]|rw[2l]"
    r"|sr[2fw]|x3f)"
)
_COPY = re.compile(r"\.(thm|bak|orig|tmp|part|crdownload|.*~|.*_original)")
_SIGNATURE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|....ftyp(avif|heic)", re.S)
_SYSTEM_FILES = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini"}
_RAW_REASON = "camera RAW is not supported; export it as JPEG or TIFF"


@dataclass(frozen=True)
class Found:
    """What a search found. Paths are absolute, and links in them are not resolved."""

    root: Path
    """The deepest folder that holds all that was named."""
    photos: list[Path]
    """In input order, a folder's photos sorted by path, without repeats."""
    skipped: dict[Path, str]
    """What was left out, and why. Hidden files and coseg's own folders are not listed."""
    folders: list[Path]
    """Those that were named."""


def find_photos(paths: Sequence[Path], *, ignore: Path | None = None) -> Found:
    """Search folders recursively. A file that is named counts as a photo, unless it is camera RAW.

    Parameters
    ----------
    paths
        Files and folders.
    ignore
        The output folder, which is not searched. Nor is any other that coseg has marked.

    Raises
    ------
    CosegError
        If a path does not exist, or there is no photo.
    """
    named = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (keeps links)
    reasons: dict[Path, str | None] = {}
    for given, path in zip(paths, named, strict=True):
        if os.path.isdir(path):  # noqa: PTH112 (false, not an error, without permission)
            visited = {_real(ignore)} if ignore else set()
            for file, reason in _search(path, _real(path), visited):
                reasons.setdefault(file, reason)
        elif os.path.lexists(path):
            reasons[path] = _RAW_REASON if _RAW.fullmatch(path.suffix.lower()) else None
        else:
            raise CosegError(f"{given} does not exist. Name photos, or a folder that holds some.")

    photos = [path for path, reason in reasons.items() if reason is None]
    skipped = {path: reason for path, reason in reasons.items() if reason is not None}
    if not photos:
        where = f" in {', '.join(map(str, paths))}" if paths else ""
        causes = [reason for reason in dict.fromkeys(skipped.values()) if reason != "not a photo"]
        hint = f" Skipped: {'; '.join(causes)}." if causes else ""
        raise CosegError(f"There are no photos{where}. Give files such as JPEG or PNG.{hint}")
    try:
        root = os.path.commonpath([path.parent if path in reasons else path for path in named])
    except ValueError:
        raise CosegError("The photos are on different drives. Copy them to one.") from None
    return Found(Path(root), photos, skipped, [path for path in named if path not in reasons])


def _search(folder: Path, top: Path, visited: set[Path]) -> Iterator[tuple[Path, str | None]]:
    """Each file below `folder`, with the reason to skip it, if any."""
    visited.add(here := _real(folder))
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        yield folder, f"the folder cannot be read ({error.strerror})"
        return
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith(".") or entry.name in _SYSTEM_FILES:
            continue
        if not os.path.isdir(path):  # noqa: PTH112
            yield path, _reason_to_skip(path)
            continue
        real = _real(path)
        is_link = real != here / entry.name  # Unlike `is_symlink`, true of Windows' junctions too.
        # A link into the search repeats photos, and one above it would pull in its neighbours.
        loops = is_link and (real.is_relative_to(top) or top.is_relative_to(real))
        if not (loops or real in visited or os.path.lexists(path / MARKER)):
            yield from _search(path, top, visited)


def _reason_to_skip(path: Path) -> str | None:
    suffix = path.suffix.lower()
    if _RAW.fullmatch(suffix):
        return _RAW_REASON
    if path.stem.endswith(("-masklabel", "-condlabel")):
        return "a OneTrainer mask"
    if _COPY.fullmatch(suffix):
        return "a thumbnail, backup or partial copy"
    return None if _PHOTO.fullmatch(suffix) or _starts_like_a_photo(path) else "not a photo"


def _starts_like_a_photo(path: Path) -> bool:
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            return False
        with path.open("rb") as file:
            return _SIGNATURE.match(file.read(12)) is not None
    except OSError:
        return False


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
