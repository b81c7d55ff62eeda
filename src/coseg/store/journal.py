"""The masks that were written since ``results.json`` was.

While this file exists, the folder is partly old and partly new. It also tells the masks of a run
that was stopped from those that a user has edited.
"""

import hashlib
import os
import threading
from pathlib import Path

from coseg.io.files import MARKER, explained


class Journal:
    def __init__(self, out: Path) -> None:
        self._file, self._lock = out / f"{MARKER}-unfinished", threading.Lock()
        self.is_open = self._file.exists()
        self._lines = set(self._file.read_bytes().split() if self.is_open else ())

    def note(self, name: str, png: bytes) -> None:
        """Record a mask ahead of writing it."""
        with self._lock, explained("write", self._file), self._file.open("ab") as file:
            file.write(b"\n" + _line(name, png))

    def has(self, name: str, png: bytes) -> bool:
        """Whether an earlier command noted this mask."""
        return self.is_open and _line(name, png) in self._lines

    def close(self) -> None:
        with explained("delete", self._file):
            self._file.unlink(missing_ok=True)


def _line(name: str, png: bytes) -> bytes:
    return hashlib.sha256(os.fsencode(name) + png).hexdigest().encode()
