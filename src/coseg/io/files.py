"""Single files, alike on every system: writing one whole, and telling whether two are one."""

import contextlib
import errno
import os
import secrets
import time
import zlib
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

from coseg.core.errors import CosegError

MARKER = ".coseg"
"""The file that marks a folder as coseg's."""
TEMPORARY = ".coseg-*.tmp"

_PAUSES = (0.01, 0.05, 0.2, 0.5)
_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: "Free some space",
    errno.EACCES: "Check its permissions and that no other program has it open",
    errno.ENAMETOOLONG: "Shorten the path",
    errno.ENOENT: "Check that its drive is there and that the path is not too long",  # On Windows.
}


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file, and the folders above it. Readers see the old content or all of the new."""
    temporary = path.parent / TEMPORARY.replace("*", f"{_tag(path)}-{secrets.token_hex(4)}")
    with explained("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.write_bytes(data)
            # Windows refuses while anyone reads either file, as virus scanners and our pages do.
            for pause in _PAUSES:
                with contextlib.suppress(PermissionError):
                    temporary.replace(path)
                    return
                time.sleep(pause)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def leftovers(paths: Iterable[Path]) -> Iterator[Path]:
    """What killed writes of `paths` left. Those of other files may be under way, and are spared."""
    tags = {(path.parent, _tag(path)) for path in paths}
    for folder in {folder for folder, _ in tags}:
        for file in folder.glob(TEMPORARY):
            if (folder, file.name.split("-")[1]) in tags:
                yield file


def _tag(path: Path) -> str:
    """Stands for a file's name, which may be too long to be part of another."""
    return f"{zlib.crc32(os.fsencode(path.name)):08x}"


def file_identity(path: Path, *, follow: bool = True) -> Hashable:
    """What all the paths to one file share, or None if there is no file."""
    try:
        status = path.stat(follow_symlinks=follow)
    except OSError:
        return None
    # Some network and cloud drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


@contextlib.contextmanager
def explained(action: str, path: Path) -> Iterator[None]:
    """Turn what the system says of `action` on `path` into a cause and a remedy."""
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno, "Check the free space and permissions")
        raise CosegError(
            f"Cannot {action} {path}: {error.strerror or error}. "
            f"{remedy}, or choose another folder."
        ) from error
