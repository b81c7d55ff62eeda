"""Folders that coseg owns, in which it harms no other file.

A marker file lists what coseg wrote in a folder. A name enters the list before its file is written
and leaves it after the file is deleted, so the list is right wherever a run is killed.
"""

import contextlib
import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import Literal, Self

import msgspec

from coseg.core.errors import CosegError, listed
from coseg.io.files import MARKER, TEMPORARY, explained, file_identity, leftovers, write_atomically
from coseg.io.names import fold
from coseg.store.documents import Record, decode_document, encode_document, reading
from coseg.store.lock import HOLDER, LOCK, locked

_RESULTS = "results"
_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # What a file manager leaves by looking.
_CLUTTER |= {LOCK, HOLDER}


class _Marker(Record):
    format: Literal[1]
    kind: str
    files: list[str]
    sha256: dict[str, str] = msgspec.field(default_factory=dict)


class OwnedFolder:
    """An output folder, in which coseg replaces and deletes only what it wrote.

    Creating one writes nothing. Then, while it is `held`, `claim` the names, `write` the files
    and `prune` the rest.

    Parameters
    ----------
    path
        A folder that is missing, empty, or marked with the same `kind`.
    kind
        What the folder holds. Output of one kind never replaces another's. Results keep their
        edits as corrections; any other kind refuses to replace a file that was edited.

    Raises
    ------
    CosegError
        If the folder is someone else's, or cannot be written.
    """

    def __init__(self, path: Path, kind: str = _RESULTS) -> None:
        self.path = path
        self.kind = kind
        with explained("use", path):
            nearest = next(p for p in (path, *path.absolute().parents) if os.path.lexists(p))
            if not nearest.is_dir():
                raise CosegError(f"{nearest} is not a folder. Choose another output folder.")
            if not os.access(nearest, os.W_OK | os.X_OK):
                raise CosegError(f"{nearest} cannot be written. Choose another output folder.")
            self._read_marker()

    @property
    def names(self) -> frozenset[str]:
        """The files that coseg has written or is about to write."""
        return frozenset(self._names)

    @contextlib.contextmanager
    def held(self, holder: str) -> Iterator[Self]:
        """Keep other commands out. They are told of `holder`, as in "in use by `holder`"."""
        with locked(self.path, holder):
            self._read_marker()  # Another command may have ended just now.
            yield self

    def claim(self, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
        """Mark the folder, and record the relative, forward-slash `names` about to be written.

        Raises
        ------
        CosegError
            Before anything is written, if a name is taken by a file that coseg did not write, or if
            one of `inputs` could be replaced or pruned.
        """
        names = set(names)
        with explained("use", self.path):
            self._check_untouched()
            for name in sorted(names - self._names - self._aliases(names, self._names)):
                if not _stays_inside(name):
                    raise CosegError(f"{name} is not a name inside {self.path}. Rename the photo.")
                if obstacle := self._obstacle(name):
                    raise CosegError(
                        f"{obstacle} is in the way, and coseg did not write it. "
                        "Move it, or choose another output folder."
                    )
            ours = (file_identity(self.path / name, follow=False) for name in self._names)
            at_risk = set(filter(None, ours))
            for path in inputs if at_risk else ():
                if at_risk & {file_identity(path), file_identity(path, follow=False)}:
                    raise CosegError(
                        f"{path} is an input, but would be replaced as earlier output. "
                        "Copy it elsewhere, or choose another output folder."
                    )
        self._record(self._names | names, {})

    def write(self, name: str, data: bytes) -> None:
        """Write a claimed file atomically. Threads may do so side by side."""
        if name not in self._names:
            raise ValueError(f"{name} was not claimed")
        write_atomically(self.path / name, data)
        if self.kind != _RESULTS:
            self._digests[name] = _digest(data)

    def prune(self, keep: Iterable[str]) -> None:
        """Delete coseg's files other than `keep`, what killed writes left, and emptied folders."""
        keep = self._names.intersection(keep)
        folders = {parent for name in self._names for parent in PurePath(name).parents[:-1]}
        with explained("clean", self.path):
            for name in self._names - keep - self._aliases(self._names - keep, keep):
                if os.path.isfile(self.path / name):  # noqa: PTH113 (false for impossible names)
                    (self.path / name).unlink()
            for leftover in leftovers(self.path / name for name in {MARKER, *self._names}):
                leftover.unlink(missing_ok=True)
            for folder in sorted(folders, reverse=True):
                with contextlib.suppress(OSError):  # It is not empty, or is gone.
                    (self.path / folder).rmdir()
        self._record(keep, self._digests)

    def _read_marker(self) -> None:
        file = self.path / MARKER
        self._names, self._digests = set[str](), dict[str, str]()
        if not file.exists():
            found = self.path.iterdir() if self.path.is_dir() else ()
            if all(each.name in _CLUTTER or each.match(TEMPORARY) for each in found):
                return
            raise CosegError(
                f"{self.path} holds files that coseg did not write. Choose a new or empty folder."
            )
        with reading(file, "a marker that this coseg knows", "Choose another folder."):
            marker = msgspec.convert(decode_document(file), _Marker)
            if not all(map(_stays_inside, marker.files)):
                raise ValueError("it lists a file outside its folder")
        if marker.kind != self.kind:
            raise CosegError(
                f"{self.path} holds coseg's {marker.kind}, not its {self.kind}. "
                "Choose another folder."
            )
        self._names, self._digests = set(marker.files), marker.sha256

    def _record(self, names: set[str], digests: dict[str, str]) -> None:
        marker = _Marker(1, self.kind, sorted(names), digests)
        write_atomically(self.path / MARKER, encode_document(marker))
        self._names, self._digests = names, digests

    def _check_untouched(self) -> None:
        def is_edited(name: str) -> bool:
            file = self.path / name
            return file.is_file() and _digest(file.read_bytes()) != self._digests[name]

        if edited := sorted(filter(is_edited, self._digests)):
            raise CosegError(
                f"These files in {self.path} have been edited since coseg wrote them: "
                f"{listed(edited)}. Move or delete them, or choose another folder."
            )

    def _obstacle(self, name: str) -> Path | None:
        """What exists under `name`, or in place of a folder above it."""
        if os.path.lexists(self.path / name):
            return self.path / name
        above = (self.path / parent for parent in PurePath(name).parents)
        return next((path for path in above if os.path.lexists(path) and not path.is_dir()), None)

    def _aliases(self, names: set[str], others: set[str]) -> set[str]:
        """The `names` that a file system which ignores case takes for one of the `others`."""
        spellings = {fold(other): other for other in others}
        return {
            name
            for name in names - others
            if (other := spellings.get(fold(name)))
            and (file := file_identity(self.path / name, follow=False))
            and file == file_identity(self.path / other, follow=False)
        }


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _stays_inside(name: str) -> bool:
    path = PurePath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts and name != MARKER
