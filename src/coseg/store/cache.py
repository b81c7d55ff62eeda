"""A folder of computed values, which forgets the least recently used beyond its limit.

Any entry may vanish or be damaged at any time, and the folder may not be writable: each of these
only costs the time to compute the value again.
"""

import contextlib
import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec
import platformdirs

from coseg.core.errors import CosegError
from coseg.io.files import TEMPORARY, explained, write_atomically
from coseg.store.archive import Value, pack, rebuild, unpack

DEFAULT_GIGABYTES = 4.0
SUFFIX = ".features"


@dataclass
class Cache:
    folder: Path
    limit: int
    _unchecked: float = float("inf")  # Bytes written since the size was last checked.
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def get(self, key: str, kind: type[Value], compute: Callable[[], Value]) -> Value:
        """The value under `key`, which is computed and kept if it is not there."""
        if data := self.read(key):
            with contextlib.suppress(ValueError, KeyError, msgspec.ValidationError):
                return rebuild(kind, unpack(data)["value"])
        value = compute()
        self.write(key, pack({"value": value}))
        return value

    def read(self, key: str) -> bytes | None:
        with contextlib.suppress(OSError):
            data = self._file(key).read_bytes()
            os.utime(self._file(key))
            return data
        return None

    def write(self, key: str, data: bytes) -> None:
        with contextlib.suppress(OSError, CosegError):
            if len(data) <= self.limit:
                # Entries hold small copies of photos, which may be private.
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                self.folder.chmod(0o700)
                write_atomically(self._file(key), data)
            # Listing the folder is slow, so room is made for a twentieth of the limit at a time.
            with self._lock:
                self._unchecked += len(data)
                if self._unchecked > self.limit / 20:
                    self._unchecked = 0
                    self.shrink(self.limit * 19 // 20)

    def entries(self) -> dict[Path, os.stat_result]:
        """Our files, with any that a killed run left half written."""
        entries = {}
        for file in (*self.folder.glob(f"*{SUFFIX}"), *self.folder.glob(TEMPORARY)):
            with contextlib.suppress(FileNotFoundError):
                entries[file] = file.stat()
        return entries

    def shrink(self, size: int) -> None:
        """Delete all but the most recently used `size` bytes."""
        for file, stat in sorted(self.entries().items(), key=lambda entry: -entry[1].st_mtime_ns):
            size -= max(1, stat.st_size)
            if size < 0:
                with explained("delete", file):
                    file.unlink(missing_ok=True)

    def _file(self, key: str) -> Path:
        return self.folder / (hashlib.sha256(key.encode()).hexdigest() + SUFFIX)


class _NoCache(Cache):
    def get(self, key: str, kind: type[Value], compute: Callable[[], Value]) -> Value:
        return compute()


_is_on = ContextVar("is_on", default=True)


@contextlib.contextmanager
def without_feature_cache() -> Iterator[None]:
    """In this block and this thread, `feature_cache` neither reads nor keeps values."""
    token = _is_on.set(False)
    try:
        yield
    finally:
        _is_on.reset(token)


def feature_cache() -> Cache:
    """The cache that ``COSEG_CACHE`` and ``COSEG_CACHE_GB`` describe."""
    if not _is_on.get():
        return _NoCache(Path(), 0)
    folder = os.environ.get("COSEG_CACHE") or platformdirs.user_cache_dir("coseg", appauthor=False)
    gigabytes = os.environ.get("COSEG_CACHE_GB") or DEFAULT_GIGABYTES
    try:
        limit = int(float(gigabytes) * 1e9)
    except (ValueError, OverflowError):
        limit = -1
    if limit < 0:
        raise CosegError(f"COSEG_CACHE_GB must be a number from 0 up, not {gigabytes!r}.")
    return _shared_cache(Path(folder).expanduser() / "features", limit)


_shared_cache = cache(Cache)
