"""One writer for a folder. The system lifts the lock when its process ends, however it ends."""

import contextlib
import os
import socket
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from coseg.core.errors import CosegError
from coseg.io.files import MARKER, explained

# Windows lets nobody read a locked file, so the holder is named in a second one.
LOCK, HOLDER = f"{MARKER}-lock", f"{MARKER}-holder"


@contextlib.contextmanager
def locked(folder: Path, holder: str) -> Iterator[None]:
    """Be the only writer of `folder`. Any other is refused, and told of `holder`."""
    created = [each for each in (folder, *folder.parents) if not each.exists()]
    lock = FileLock(folder / LOCK, blocking=False, thread_local=False)
    with explained("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise CosegError(
                f"{folder} is in use by {_holder(folder)}. "
                "Stop that or let it finish, or choose another folder."
            ) from None
    try:
        with contextlib.suppress(OSError):  # A full disk is reported by the first real write.
            where = f"process {os.getpid()} on {socket.gethostname()}"
            (folder / HOLDER).write_text(f"{holder} ({where})", "utf-8")
        yield
    finally:
        with contextlib.suppress(OSError):
            (folder / HOLDER).unlink()
        lock.release()
        with contextlib.suppress(OSError):
            if not (folder / MARKER).exists():  # A call that was refused leaves no trace.
                (folder / LOCK).unlink(missing_ok=True)
                for each in created:
                    each.rmdir()


def _holder(folder: Path) -> str:
    with contextlib.suppress(OSError):
        return (folder / HOLDER).read_text("utf-8")
    return "another coseg command"
