"""Scoring masks against true ones."""

import dataclasses
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import numpy as np

from coseg.core.arrays import Mask
from coseg.core.errors import CosegError, must_read
from coseg.core.grids import resize_mask
from coseg.core.workers import local_workers
from coseg.evaluation.instances import count_instances, f1
from coseg.io.files import file_identity
from coseg.io.find import find_photos
from coseg.io.masks import INVERTED, may_be_inverted, read_mask
from coseg.io.names import stem
from coseg.pipeline.result import Result
from coseg.pipeline.results import Results
from coseg.report import render_report
from coseg.store.folder import OwnedFolder
from coseg.store.results_file import REPORT
from coseg.vision.scores import boundary_f, jaccard, pixel_accuracy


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
    unsaved
        Photos with corrections that the masks do not follow yet, and so neither do the scores.
    instances
        With true instances, each group's F1 score of them.
    """

    overall: Scores
    groups: Mapping[str, Scores]
    photos: Mapping[str, Scores]
    missing: tuple[str, ...]
    unscored: tuple[str, ...]
    unsaved: tuple[str, ...] = ()
    instances: Mapping[str, float] = dataclasses.field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return {
            "overall": self.overall.to_json(),
            "groups": {name: scores.to_json() for name, scores in self.groups.items()},
            "photos": {name: scores.to_json() for name, scores in self.photos.items()},
            "missing": self.missing,
            "unscored": self.unscored,
            "unsaved": self.unsaved,
            "instances": self.instances,
        }


def evaluate(
    results: Results | str | os.PathLike[str],
    truth: str | os.PathLike[str],
    *,
    instances: str | os.PathLike[str] | None = None,
) -> Evaluation:
    """Score results, or an output folder, against true masks laid out like the photos.

    The true mask of ``sub/a.jpg`` is ``sub/a.png`` or ``sub/a.jpg.png``, or either with another
    image extension. Each mask is scored at the size of its true mask. The folder `instances` is
    laid out in the same way, with images that give each true instance a value of its own.
    """
    results = results.current() if isinstance(results, Results) else Results.load(results)
    files = _true_masks(Path(truth), results)
    matches = _match(files, results, Path(truth))
    with local_workers() as workers:
        scores, doubts = zip(*workers.map(_score, matches.values(), files.values()), strict=True)
    # One mask may be of a close-up. Most of a set are not.
    if sum(doubts) > len(doubts) / 2:
        raise CosegError(f"The true mask {list(files.values())[doubts.index(True)]} {INVERTED}")

    group_of_folder = {_folder(result.path): result.group for result in results}
    is_grouped = len(set(group_of_folder.values())) > 1
    groups, photos = defaultdict(list), {}
    for (name, match), score in zip(matches.items(), scores, strict=True):
        fallback = _folder(name) if is_grouped else results[0].group
        groups[match.group if match else group_of_folder.get(_folder(name), fallback)].append(score)
        photos[match.path if match else name] = score
    means = {name: Scores.mean(members) for name, members in groups.items()}
    return Evaluation(
        overall=Scores.mean(means.values()),
        groups=means,
        photos=photos,
        missing=tuple(name for name, match in matches.items() if not (match and match.has_mask)),
        unscored=tuple(result.path for result in results if result.path not in photos),
        unsaved=tuple(results.unsaved_corrections()),
        instances={} if instances is None else _instance_scores(results, Path(instances)),
    )


def _instance_scores(results: Results, truth: Path) -> dict[str, float]:
    files, groups = _true_masks(truth, results), defaultdict(list)
    matches = _match(files, results, truth)
    with local_workers() as workers:
        counts = workers.map(count_instances, matches.values(), files.values())
        for (name, match), each in zip(matches.items(), counts, strict=True):
            groups[match.group if match else _folder(name)].append(each)
    return {name: f1(members) for name, members in groups.items()}


def add_to_report(results: Results, evaluation: Evaluation) -> None:
    """Show scores in the report of saved results. Whatever next rewrites the masks drops them."""
    with OwnedFolder(results.location.out).held("`coseg evaluate`") as folder:
        folder.claim([REPORT])
        index = results.current().with_edits_kept(folder).index_for(folder.path)
        folder.write(REPORT, render_report(index, evaluation.to_json()))


def score_mask(mask: Mask, truth: Mask) -> Scores:
    return Scores(jaccard(mask, truth), pixel_accuracy(mask, truth), boundary_f(mask, truth))


def _true_masks(truth: Path, results: Results) -> dict[str, Path]:
    """The images in `truth` by their relative paths, without the photos, if they lie there too."""
    if not truth.is_dir():
        raise CosegError(f"{truth} is not a folder. Give the folder that holds the true masks.")
    found = find_photos([truth])
    photos = {file_identity(result.source) for result in results if result.source} - {None}
    files = [file for file in found.photos if file_identity(file) not in photos]
    if not files:
        raise CosegError(f"{truth} holds only the photos. Give the folder of the true masks.")
    return {file.relative_to(found.root).as_posix(): file for file in files}


def _match(names: Iterable[str], results: Results, truth: Path) -> dict[str, Result | None]:
    """The result, if any, that each true mask belongs to."""
    by_stem = {stem(result.path): result for result in results}
    by_stem |= {result.path: result for result in results}
    matches = {name: by_stem.get(stem(name)) for name in names}
    taken: dict[str, str] = {}
    for name, match in matches.items():
        if match and taken.setdefault(match.path, name) != name:
            raise CosegError(
                f"Both {taken[match.path]} and {name} in {truth} are named like the true mask of "
                f"{match.path}. Move one of them away."
            )
    if not taken:
        first = results[0].path
        raise CosegError(
            f"No file in {truth} is named like a photo. "
            f"The true mask of {first} would be {stem(first)}.png."
        )
    return matches


def _folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else "."


def _score(result: Result | None, file: Path) -> tuple[Scores, bool]:
    """A result's scores, and whether its true mask may be inverted."""
    with must_read(f"The true mask {file}"):
        truth = read_mask(file)
    mask = np.zeros_like(truth)
    if result and result.has_mask:
        (height, width), (true_height, true_width) = result.size, truth.shape
        # Rounding may move each side of a scaled copy by a pixel.
        if abs(height * true_width - width * true_height) > max(height + width, sum(truth.shape)):
            raise CosegError(
                f"The true mask {file} is {true_width}x{true_height}, which is no scaled copy of "
                f"{result.path}, {width}x{height} when upright. Is it turned or cropped?"
            )
        mask = resize_mask(result.mask, truth.shape)
    return score_mask(mask, truth), may_be_inverted(file, truth)
