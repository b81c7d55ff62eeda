"""Sorting a mixed folder into kinds, by whole photos or by the instances in them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from coseg.core.arrays import Floats
from coseg.core.errors import CosegError
from coseg.core.kinds import Kind, Sorting
from coseg.core.photo import Photo
from coseg.core.workers import Workers
from coseg.methods.base import AnyMethod
from coseg.pipeline import dividing, engine
from coseg.pipeline.engine import Attempt, Failure, Fit
from coseg.pipeline.naming import Name, folder_names, names_for
from coseg.pipeline.result import Result
from coseg.vision.clusters import centres_of, is_mixed, nearest_centres

PHOTOS_APART, INSTANCES_APART = 0.55, 0.3
"""Cosine distances between kinds. Instances that share photos are of one theme, and lie closer."""
MOST_DIVIDED = 100
"""Kinds of instances are learned from this many photos."""


@dataclass(frozen=True)
class Sorter:
    """Finds kinds and names them.

    Attributes
    ----------
    count
        How many kinds there are, if the user has said.
    names, earlier
        The names that the user gives now, and the kinds of the run before.
    """

    method: AnyMethod
    workers: Workers
    count: int | None = None
    names: Sequence[Name] = ()
    earlier: Sorting | None = None

    def of_photos(self, photos: list[Photo], fit: Fit) -> Sorting | None:
        """The kinds of whole photos, if their `fit` as one group shows a mixed folder.

        What is prominent may differ in photos that all share something lesser, so both must differ.
        """
        samples = fit.prominent, fit.found
        if self.count == 1 or not all(is_mixed(np.array(each), PHOTOS_APART) for each in samples):
            return None
        photos, vectors = self._signatures(sorted(photos, key=lambda photo: photo.digest))
        return self._named(photos, vectors, centres_of(vectors, PHOTOS_APART, self.count))

    def of_one_kind(self, group: str, fit: Fit) -> Sorting | None:
        """The one kind of a folder that is not mixed, if it has been given a name."""
        given = {0: self.names[-1].name} if self.names else {}
        centres = np.mean(fit.prominent, axis=0, keepdims=True)
        [name] = names_for(centres, given, self._earlier(by_instance=False), {0: group})
        return None if name == group else _sorting([name], centres)

    def of_instances(self, results: Sequence[Result]) -> Sorting | None:
        """The kinds of the instances in finished masks."""
        found = sorted((r for r in results if r.status == "found"), key=lambda r: str(r.digest))
        named = [each for each in found if any(name.path == each.path for name in self.names)]
        sample = {each.path: each for each in (*named, *found[:MOST_DIVIDED])}.values()
        vectors, chosen = list[Floats](), dict[int, str]()
        divide = partial(Attempt(_instances), self.method, self.names)
        for divided in self.workers.map(divide, sample):
            if not isinstance(divided, Failure):
                chosen |= {len(vectors) + index: name for index, name in divided[1].items()}
                vectors += divided[0]
        if not vectors:
            return None
        centres = centres_of(np.array(vectors), INSTANCES_APART, self.count)
        nearest = nearest_centres(np.array(vectors), centres)
        given = {int(nearest[index]): name for index, name in chosen.items()}
        return _sorting(
            names_for(centres, given, self._earlier(by_instance=True), {}),
            centres,
            by_instance=True,
        )

    def grouped(self, photos: list[Photo], sorting: Sorting) -> dict[str, list[Photo]]:
        """The photos by their kind's name. One that cannot be read stays in its group, to fail."""
        if len(sorting.kinds) == 1:
            kinds = {photo.path: sorting.kinds[0].name for photo in photos}
        else:
            pairs = zip(*self._signatures(photos), strict=True)
            kinds = {photo.path: sorting.nearest(vector).name for photo, vector in pairs}
        groups = defaultdict(list)
        for photo in photos:
            group = kinds.get(photo.path, sorting.kinds[0].name)
            groups[group].append(replace(photo, group=group))
        return groups

    def _earlier(self, *, by_instance: bool) -> Sorting | None:
        return self.earlier if self.earlier and self.earlier.by_instance == by_instance else None

    def _signatures(self, photos: list[Photo]) -> tuple[list[Photo], Floats]:
        vectors = self.workers.map(partial(Attempt(engine.signature), self.method), photos)
        pairs = [
            each for each in zip(photos, vectors, strict=True) if not isinstance(each[1], Failure)
        ]
        return [photo for photo, _ in pairs], np.array([vector for _, vector in pairs])

    def _named(self, photos: list[Photo], vectors: Floats, centres: Floats) -> Sorting:
        kinds = dict(
            zip(
                (each.path for each in photos),
                nearest_centres(vectors, centres).tolist(),
                strict=True,
            )
        )
        given = {kinds[name.path]: name.name for name in self.names if name.path in kinds}
        return _sorting(
            names_for(centres, given, self._earlier(by_instance=False), folder_names(kinds)),
            centres,
        )


def _instances(
    method: AnyMethod, names: Sequence[Name], result: Result
) -> tuple[list[Floats], dict[int, str]]:
    """The signature of each instance in a photo, and the names that the user gave to some."""
    photo, given = result.as_photo(), {}
    regions = dividing.regions_in(method, photo, result.mask)
    for name in (each for each in names if each.path == result.path):
        under = [k for k, each in enumerate(regions) if not name.point or each.holds(*name.point)]
        if not under:
            raise CosegError(
                f"No object of {name.path} was found at {name.point}, so it cannot be named "
                f"{name.name!r}. Give a point on its mask, and repeat the run."
            )
        given[under[0]] = name.name
    return dividing.signatures_of(method, photo, regions), given


def _sorting(names: Sequence[str], centres: Floats, *, by_instance: bool = False) -> Sorting:
    units = (centres / np.linalg.norm(centres, axis=1, keepdims=True)).astype(float).round(4)
    return Sorting(tuple(map(Kind, names, map(tuple, units.tolist()))), by_instance)
