"""The names of masks."""

import hashlib
import posixpath
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

_MAX_BYTES = 255


def fold(name: str) -> str:
    """One spelling for all the names that macOS or Windows take for the same file."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())


def stem(path: str) -> str:
    """A forward-slash path without its extension."""
    return posixpath.splitext(path)[0]


def mask_names(paths: Sequence[str]) -> list[str]:
    """The name of each photo's mask, for relative paths with forward slashes.

    The extension is replaced. Photos that would then collide keep theirs, and those that still
    would (``a.jpg``, ``A.jpg``) are numbered in sorted order. No two names are the same in any
    letter case or Unicode form, and none is also a folder.

    Examples
    --------
    >>> mask_names(["sub/b.jpg", "a.jpg", "a.png", "A.png"])
    ['sub/b.png', 'a.jpg.png', 'a.png.2.png', 'A.png.png']
    """
    folders = {fold(str(parent)) for path in paths for parent in PurePosixPath(path).parents}
    names = [f"{stem(path)}.png" for path in paths]
    while True:  # A name that keeps its extension can collide with another that does not.
        uses = Counter([*map(fold, names), *folders])
        longer = [
            f"{path}.png" if uses[fold(name)] > 1 else name
            for path, name in zip(paths, names, strict=True)
        ]
        if longer == names:
            break
        names = longer

    taken = set(folders)
    for index in sorted(range(len(paths)), key=paths.__getitem__):
        number = 1
        while fold(names[index]) in taken or (number > 1 and fold(names[index]) in uses):
            number += 1
            names[index] = f"{paths[index]}.{number}.png"
        taken.add(fold(names[index]))
    return [_shortened(name) for name in names]


def _shortened(name: str) -> str:
    """A name that is too long for file systems ends in a hash instead."""
    folder, file = posixpath.split(name)
    whole = file.encode(errors="surrogatepass")
    if len(whole) <= _MAX_BYTES:
        return name
    start = whole[:200].decode(errors="ignore")
    return posixpath.join(folder, f"{start}~{hashlib.sha256(whole).hexdigest()[:16]}.png")
