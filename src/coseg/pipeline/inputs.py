"""From what the user passes to a list of named, grouped photos."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from coseg.core.arrays import Array
from coseg.core.errors import CosegError
from coseg.core.photo import Photo
from coseg.io.find import find_photos

PathLike: TypeAlias = str | os.PathLike[str]
PhotoLike: TypeAlias = PathLike | Image.Image | Array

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
        or isinstance(photos, str)
        or (isinstance(photos, np.ndarray) and photos.ndim < 4)
    )
    given: list[PhotoLike] = [photos] if is_single else list(photos)  # type: ignore[list-item, arg-type]
    if not given:
        raise CosegError("No photos were given.")
    paths = [Path(each) for each in given if isinstance(each, str | os.PathLike)]
    if len(paths) == len(given):
        return _from_files(paths, groups, out)
    pictures = [each for each in given if isinstance(each, Image.Image | np.ndarray)]
    if len(pictures) != len(given):
        raise CosegError("Give the photos all as paths, or all as Pillow images and arrays.")
    if groups:
        raise CosegError("Groups are subfolders, so they need photos given as paths.")
    digits = len(str(len(pictures) - 1))
    return Inputs(
        [Photo(f"{index:0{digits}}", UNNAMED_GROUP, each) for index, each in enumerate(pictures)]
    )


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
