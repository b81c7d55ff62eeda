"""What a folder holds from the run before, and what the next one owes to it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from coseg.core.errors import CosegError, listed
from coseg.core.kinds import Sorting
from coseg.core.photo import Photo
from coseg.io.identity import CHANGED, change_of
from coseg.pipeline.result import Result


class Changes(NamedTuple):
    """How the masks of a rerun compare with those that it found."""

    new: int
    changed: int
    kept: int
    removed: int


class Earlier:
    """The results whose masks were in a folder when a command began."""

    def __init__(self, results: Iterable[Result], sorting: Sorting | None = None) -> None:
        self.sorting = sorting
        self._results = {each.path: each for each in results if each.has_mask}
        self._by_digest = {each.digest: each for each in self._results.values()}

    @property
    def has_masks(self) -> bool:
        return bool(self._results)

    def of(self, photo: Photo | Result) -> Result | None:
        """The result of the same picture, under its name or else under any."""
        namesake = self._results.get(photo.path)
        if namesake and namesake.digest == photo.digest:
            return namesake
        return self._by_digest.get(photo.digest)

    def check_none_is_lost(self, successors: Iterable[Photo | Result]) -> None:
        """Refuse to drop the mask of a photo that may still exist, and is not among these."""
        photos = [each for each in successors if each.digest]
        digests, paths = {each.digest for each in photos}, {each.path for each in photos}
        parents = {each.source.parent for each in photos if isinstance(each.source, Path)}
        folders = set(map(Path.resolve, parents))
        dropped = (each for each in self._results.values() if each.digest not in digests)
        if lost := [each for each in dropped if not _is_outdated(each, paths, folders)]:
            raise CosegError(
                f"{lost[0].location.out} holds the masks of photos that are left out now, or "
                f"cannot be read: {listed(each.path for each in lost)}. Give all the photos, with "
                "their drive connected, or choose another output folder. If those photos are gone "
                "for good, delete their masks first."
            )

    def forget(self, sources: Iterable[Path]) -> None:
        """Give up the masks of files that have turned out not to be photos."""
        sources = set(sources)
        self._results = {p: each for p, each in self._results.items() if each.source not in sources}

    def changes(self, results: Sequence[Result]) -> Changes | None:
        """None if the folder held no masks."""
        if not self._results:
            return None
        pairs = [(self.of(each), each) for each in results if each.mask_name]
        new = sum(before is None for before, _ in pairs)
        kept = sum(bool(before and before.mask_digest == now.mask_digest) for before, now in pairs)
        removed = self._by_digest.keys() - {each.digest for each in results}
        return Changes(new, len(pairs) - new - kept, kept, len(removed))


def _is_outdated(result: Result, paths: set[str], folders: set[Path]) -> bool:
    """Whether a photo was replaced, or deleted from among others.

    A folder that is missing or empty, and a link that leads nowhere, may be an unplugged drive.
    """
    if result.source is None:
        return result.path in paths
    if os.path.lexists(result.source):
        return change_of(result.source, result.digest) == CHANGED
    return result.source.parent.resolve() in folders
