"""Making sure that the photos are still those that were segmented."""

from collections.abc import Iterable
from pathlib import Path

from coseg.errors import CosegError, UnreadablePhotoError
from coseg.photos.decode import digest
from coseg.results import Result, Results


class Sources:
    """The files behind some results. Each is read to check it once, and again if it is touched."""

    def __init__(self, results: Results) -> None:
        self._out = results.location.out
        self._verified: set[tuple[str, int]] = set()

    def fault(self, result: Result) -> str | None:
        """Why a photo can no longer be used, and the remedy; None if all is well."""
        if result.source is None or result.error:
            return result.error
        try:
            touched = _last_touched(result.source)
            if (result.path, touched) in self._verified or digest(result.source) == result.digest:
                self._verified.add((result.path, touched))
                return None
            cause = "has changed since the run"
        except (OSError, UnreadablePhotoError):
            cause = "has moved, or cannot be read"
        return (
            f"{result.source} {cause}. Put it back, or run `coseg run` on the photos as they are "
            f"now, into {self._out}. Corrections are kept."
        )

    def check(self, results: Iterable[Result]) -> None:
        """Raise `CosegError` for the first photo that has a mask and can no longer be used."""
        for result in results:
            if not result.error and (fault := self.fault(result)):
                raise CosegError(fault)

    def check_some(self, results: Results) -> None:
        """Raise `CosegError` if no photo at all can be used, as when their folder has moved."""
        if all(map(self.fault, results)):
            self.check(results)


def _last_touched(file: Path) -> int:
    status = file.stat()
    return max(status.st_mtime_ns, status.st_ctime_ns)
