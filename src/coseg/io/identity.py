"""Telling photos apart by content, and noticing when a file is no longer the photo that it was."""

import hashlib
import time
from functools import lru_cache
from pathlib import Path

from coseg.core.errors import UnreadablePhotoError
from coseg.core.photo import Source
from coseg.io.decode import decode
from coseg.io.opening import open_file

CHANGED = "has changed"

_SETTLED_SECONDS = 3
"""File clocks are coarse, so a file that is younger than this can change without a new time."""


def digest(source: Source) -> str:
    """The SHA-256, in hex, of a file's bytes or of the pixels that an image or array decodes to."""
    if isinstance(source, Path):
        with open_file(source) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()
    photo = decode(source)
    content = hashlib.sha256(repr(photo.size).encode())
    content.update(photo.picture.data)
    if photo.opaque is not None:
        content.update(photo.opaque.tobytes())
    return content.hexdigest()


def change_of(source: Source, expected: str | None) -> str | None:
    """What has become of a photo, unless it still has the digest `expected`."""
    try:
        found = _file_digest(source) if isinstance(source, Path) else digest(source)
    except (OSError, UnreadablePhotoError):
        return "has moved, or cannot be read"
    return None if found == expected else CHANGED


def _file_digest(file: Path) -> str:
    status = file.stat()
    touched = max(status.st_mtime, status.st_ctime)
    is_settled = time.time() - touched > _SETTLED_SECONDS
    return _remembered(file, status.st_ino, touched) if is_settled else digest(file)


@lru_cache(maxsize=4096)
def _remembered(file: Path, *_status: float) -> str:
    return digest(file)
