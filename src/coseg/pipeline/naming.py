"""What kinds are called."""

from collections import Counter
from collections.abc import Mapping
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from coseg.core.arrays import Floats
from coseg.core.kinds import Sorting

SAME_KIND = 0.85
"""A kind whose centre has this cosine with an earlier run's is that kind."""
FITS = 0.75
"""A folder names a kind if each of the two has this share of the other's photos."""


class Name(NamedTuple):
    """The user's name for what a photo shows, or for the object at an ``(x, y)`` in it."""

    path: str
    name: str
    point: tuple[int, int] | None = None


def names_for(
    centres: Floats, given: Mapping[int, str], earlier: Sorting | None, folders: Mapping[int, str]
) -> list[str]:
    """Each kind's name: the user's, else that of the run before, else a folder's, else a number."""
    names = dict(given)
    if earlier:
        before = np.array([kind.centre for kind in earlier.kinds])
        if before.shape[1] == centres.shape[1]:
            cosines = before @ centres.T / np.linalg.norm(centres, axis=1)
            for kind, row in zip(earlier.kinds, cosines, strict=True):
                if row.max() > SAME_KIND:
                    names.setdefault(int(row.argmax()), kind.name)
    names = dict(folders) | names
    taken = set(names.values())
    numbered = (name for number in count(1) if (name := f"kind-{number}") not in taken)
    return [names.get(index) or next(numbered) for index in range(len(centres))]


def folder_names(kinds: Mapping[str, int]) -> dict[int, str]:
    """The subfolder that goes with each kind that has one, given the kind of each photo's path."""
    folders = {path: PurePosixPath(path).parent for path in kinds}
    of_kind, in_folder = Counter(kinds.values()), Counter(folders.values())
    together = Counter((kinds[path], folder) for path, folder in folders.items())
    return {
        kind: folder.name
        for (kind, folder), shared in together.items()
        if folder.name and shared >= FITS * max(of_kind[kind], in_folder[folder])
    }
