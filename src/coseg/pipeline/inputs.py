"""From what the user passes to a list of named, grouped photos."""

import io
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
from PIL import Image

from coseg.core.arrays import Array
from coseg.core.errors import CosegError
from coseg.core.photo import Photo, Source
from coseg.io.find import find_photos
from coseg.io.opening import open_image

PathLike: TypeAlias = str | os.PathLike[str]
ImageLike: TypeAlias = PathLike | Image.Image | Array
PhotoLike: TypeAlias = ImageLike | bytes | bytearray | memoryview | BinaryIO

UNNAMED_GROUP = "object"


@dataclass(frozen=True)
class Inputs:
    photos: list[Photo]
    root: Path | None = None
    skipped: dict[str, str] = field(default_factory=dict)
    folders: Sequence[str] | None = None
    """Those that were searched, relative to `root`."""


def gather(photos: PhotoLike | Iterable[PhotoLike], *, groups: bool, out: Path | None) -> Inputs:
    """List the photos: those in folders and files, or else pictures in memory."""
    is_single = (
        not isinstance(photos, Iterable)
        or isinstance(photos, str | bytes | bytearray | memoryview)
        or hasattr(photos, "read")
        or (isinstance(photos, np.ndarray) and photos.ndim < 4)
    )
    given: list[PhotoLike] = [photos] if is_single else list(photos)  # type: ignore[list-item, arg-type]
    if not given:
        raise CosegError("No photos were given.")
    sources = list(map(as_source, given))
    paths = [each for each in sources if isinstance(each, Path)]
    if len(paths) == len(sources):
        return _from_files(paths, groups, out)
    if paths:
        raise CosegError("Give the photos all as paths, or all as images, arrays and bytes.")
    if groups:
        raise CosegError("Groups are subfolders, so they need photos given as paths.")
    named = zip(numbered(len(sources)), sources, strict=True)
    return Inputs([Photo(name, UNNAMED_GROUP, source) for name, source in named])


def numbered(count: int) -> list[str]:
    """Names for pictures in memory, which sort as their positions do."""
    return [f"{index:0{len(str(count - 1))}}" for index in range(count)]


def as_source(photo: object) -> Source:
    """One photo in any usual form. An open file is read from where it stands."""
    if isinstance(photo, io.TextIOBase):
        raise CosegError('A photo is open as text. Open it with the mode "rb", or give its path.')
    if isinstance(photo, str | os.PathLike):
        return Path(photo)
    if isinstance(photo, Image.Image | np.ndarray):
        return photo
    if getattr(photo, "closed", False):
        raise CosegError("The file of a photo is closed. Give it while it is open, or its path.")
    content = photo.read() if hasattr(photo, "read") else photo
    if not isinstance(content, bytes | bytearray | memoryview):
        raise CosegError(
            f"A photo cannot be of type {type(photo).__name__}. Give a path, bytes, a binary file, "
            "a Pillow image or an RGB array."
        )
    if not content and content is not photo:
        raise CosegError("The file of a photo is empty, or was read already. Call its seek(0).")
    return bytes(content)


def snapshot(source: Source) -> Source:
    """The photo as it is now, whatever the caller then does with the array, image or directory."""
    if isinstance(source, Image.Image):
        with open_image(source) as image:
            return image.copy()
    if isinstance(source, np.ndarray):
        return source.copy()
    return source.absolute() if isinstance(source, Path) else source


def _from_files(paths: list[Path], groups: bool, out: Path | None) -> Inputs:
    found = find_photos(paths, ignore=out)
    names = [photo.relative_to(found.root).as_posix() for photo in found.photos]
    subfolders = [name.partition("/")[0] if groups and "/" in name else None for name in names]
    loose, taken = found.root.name or UNNAMED_GROUP, set(subfolders)
    while loose in taken:
        loose += "-loose"
    listed = [
        Photo(name, subfolder or loose, photo)
        for name, subfolder, photo in zip(names, subfolders, found.photos, strict=True)
    ]
    skipped = {file.relative_to(found.root).as_posix(): why for file, why in found.skipped.items()}
    folders = [folder.relative_to(found.root).as_posix() for folder in found.folders]
    return Inputs(listed, found.root, skipped, folders)
