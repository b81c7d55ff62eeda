"""Scoring masks against true ones."""

import dataclasses
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from statistics import fmean
from typing import Any, Self

import numpy as np

from coseg.arrays import Mask
from coseg.errors import CosegError, UnreadablePhotoError
from coseg.photos.decode import read_mask
from coseg.photos.find import find_photos
from coseg.results import Result, Results
from coseg.vision.resize import resize_mask
from coseg.vision.scores import boundary_f, jaccard, pixel_accuracy
from coseg.workers import local_workers


@dataclass(frozen=True)
class Scores:
    """Intersection over union, the share of pixels labelled correctly, and boundary F-score."""

    j: float
    p: float
    f: float

    @property
    def error(self) -> float:
        return 1 - self.p

    @classmethod
    def mean(cls, scores: Iterable[Self]) -> Self:
        return cls(*map(fmean, zip(*map(dataclasses.astuple, scores), strict=True)))

    def to_json(self) -> dict[str, float]:
        return {"J": self.j, "P": self.p, "error": self.error, "F": self.f}


@dataclass(frozen=True)
class Evaluation:
    """Scores of each photo, their mean in each group, and the mean of the groups.

    Attributes
    ----------
    missing
        True masks that have no mask to compare with. Each is scored as an empty mask.
    unscored
        Photos that have no true mask.
    """

    overall: Scores
    groups: Mapping[str, Scores]
    photos: Mapping[str, Scores]
    missing: tuple[str, ...]
    unscored: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "overall": self.overall.to_json(),
            "groups": {name: scores.to_json() for name, scores in self.groups.items()},
            "photos": {name: scores.to_json() for name, scores in self.photos.items()},
            "missing": self.missing,
            "unscored": self.unscored,
        }


def evaluate(
    results: Results | str | os.PathLike[str], truth: str | os.PathLike[str]
) -> Evaluation:
    """Score results, or an output folder, against true masks laid out like the photos.

    The true mask of ``sub/a.jpg`` is ``sub/a.png`` or ``sub/a.jpg.png``, or either with another
    image extension. Each mask is scored at the size of its true mask.
    """
    results = results if isinstance(results, Results) else Results.load(results)
    if not Path(truth).is_dir():
        raise CosegError(f"{truth} is not a folder. Give the folder that holds the true masks.")
    found = find_photos([Path(truth)])
    names = [file.relative_to(found.root).as_posix() for file in found.photos]

    by_stem = {_without_extension(result.path): result for result in results}
    by_stem |= {result.path: result for result in results}
    matches = [by_stem.get(_without_extension(name)) for name in names]
    if not any(matches):
        first = results[0].path
        raise CosegError(
            f"No file in {truth} is named like a photo. "
            f"The true mask of {first} would be {_without_extension(first)}.png."
        )
    with local_workers() as workers:
        scores = list(workers.map(_score, matches, found.photos))

    group_of_folder = {_folder(result.path): result.group for result in results}
    is_grouped = len(set(group_of_folder.values())) > 1
    groups, photos = defaultdict(list), {}
    for name, match, score in zip(names, matches, scores, strict=True):
        fallback = _folder(name) if is_grouped else results[0].group
        groups[match.group if match else group_of_folder.get(_folder(name), fallback)].append(score)
        photos[match.path if match else name] = score
    means = {name: Scores.mean(members) for name, members in groups.items()}
    return Evaluation(
        overall=Scores.mean(means.values()),
        groups=means,
        photos=photos,
        missing=tuple(
            name for name, match in zip(names, matches, strict=True) if not _has_mask(match)
        ),
        unscored=tuple(result.path for result in results if result.path not in photos),
    )


def score_mask(mask: Mask, truth: Mask) -> Scores:
    return Scores(jaccard(mask, truth), pixel_accuracy(mask, truth), boundary_f(mask, truth))


def _without_extension(path: str) -> str:
    return PurePosixPath(path).with_suffix("").as_posix()


def _folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else "."


def _has_mask(result: Result | None) -> bool:
    return bool(result and result.mask_name and (result.location.out / result.mask_name).exists())


def _score(result: Result | None, file: Path) -> Scores:
    try:
        truth = read_mask(file)
    except UnreadablePhotoError as error:
        raise CosegError(f"The true mask {file} cannot be read: {error}") from error
    mask = np.zeros_like(truth)
    if result and _has_mask(result):
        (height, width), (true_height, true_width) = result.size, truth.shape
        # Rounding may move each side of a scaled copy by a pixel.
        if abs(height * true_width - width * true_height) > max(height + width, sum(truth.shape)):
            raise CosegError(
                f"The true mask {file} is {true_width}x{true_height}, which is no scaled copy of "
                f"{result.path}, {width}x{height} when upright. Is it turned or cropped?"
            )
        mask = resize_mask(result.mask, truth.shape)
    return score_mask(mask, truth)
