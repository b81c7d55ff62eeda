"""What the group, an example, clicks and each step add to consensus."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

import coseg
from benchmarks.output import plot, print_head, print_row, run_experiments
from benchmarks.sets import SETS, Group, groups_of
from coseg.core.arrays import Mask
from coseg.core.grids import scaled_box
from coseg.core.prediction import bounds_of
from coseg.core.workers import local_workers
from coseg.methods.consensus.strays import RegionTokens
from coseg.vision.scores import jaccard

CLICKS = 5
ABLATIONS = {"fast": ("CloserLook",), "balanced": ("strays", "WholeObject", "EdgeCut")}


@dataclass(frozen=True)
class Interpolate:
    """Takes the place of the cut along the photo's edges."""

    def __call__(self, prediction, scene):
        size = scene.photo.size
        boxes = (scaled_box(each.box, prediction.size, size) for each in prediction.instances)
        pairs = zip(prediction.instances, map(bounds_of, boxes), strict=True)
        instances = tuple(replace(each, bounds=bounds) for each, bounds in pairs)
        return replace(prediction, size=size, instances=instances)


@dataclass(frozen=True, kw_only=True)
class Without(coseg.Consensus):
    """The default method without strays, or without the stage of that name."""

    step: str

    @property
    def stages(self):
        kept = (each for each in super().stages if type(each).__name__ != self.step)
        return (*kept, Interpolate())

    def learn_regions(self, sample):
        return RegionTokens() if self.step == "strays" else super().learn_regions(sample)


def examples(data: Path, plots: Path) -> None:
    """J of the photos after each group's first, without and with the first as an example."""
    print_head("set", "no prompt", "one example")
    for name in SETS:
        groups = groups_of(data, name)
        given = {group.photos[0]: group.truth(group.photos[0]) for group in groups}
        runs = _run(groups), _run(groups, example=given)
        print_row(name, *(_mean(row[1:] for row in _overlaps(groups, run)) for run in runs))


def alone(data: Path, plots: Path) -> None:
    """J when each photo is a group of its own."""
    print_head("set", "J")
    for name in SETS:
        groups = groups_of(data, name)
        run = {photo: coseg.segment(photo)[0] for group in groups for photo in group.photos}
        print_row(name, _mean(_overlaps(groups, run)))


def clicks(data: Path, plots: Path) -> None:
    """J after each click, at the centre of the largest error in each group's worst photo."""
    print_head("set", *range(CLICKS + 1), "error removed")
    curves = {}
    for name in ("captures", "icoseg", "davis"):
        groups, points, curve = groups_of(data, name), {"include": [], "exclude": []}, []
        for _ in range(CLICKS + 1):
            run = _run(groups, **points)
            overlaps = _overlaps(groups, run)
            curve.append(_mean(overlaps))
            for group, row in zip(groups, overlaps, strict=True):
                photo = group.photos[np.argmin(row)]
                kind, x, y = _largest_error(run[photo].mask, group.truth(photo))
                points[kind].append((photo, x, y))
        print_row(name, *curve, f"{(curve[-1] - curve[0]) / (1 - curve[0]):.0%}")
        curves[name] = curve
    plot(plots / "clicks.png", "clicks in each group", range(CLICKS + 1), "J", curves)


def ablation(data: Path, plots: Path) -> None:
    """J with each step left out, on every third group."""
    print_head("run", *SETS)
    for quality, steps in ABLATIONS.items():
        for step in ("nothing", *steps):
            method, cells = Without(quality=quality, step=step), []
            for name in SETS:
                groups = groups_of(data, name)[::3]
                cells.append(_mean(_overlaps(groups, _run(groups, method=method))))
            print_row(f"{quality} without {step}", *cells)


def _run(groups: list[Group], **options: object) -> dict[Path, coseg.Result]:
    photos = [photo for group in groups for photo in group.photos]
    return dict(zip(photos, coseg.segment(photos, groups=True, **options), strict=True))


def _overlaps(groups: list[Group], run: dict[Path, coseg.Result]) -> list[list[float]]:
    def of(group: Group) -> list[float]:
        return [jaccard(run[photo].mask, group.truth(photo)) for photo in group.photos]

    with local_workers() as workers:
        return list(workers.map(of, groups))


def _mean(rows: Iterable[list[float]]) -> float:
    return fmean(map(fmean, rows))


def _largest_error(mask: Mask, truth: Mask) -> tuple[str, int, int]:
    """The kind of click, and the point deepest inside the largest connected error."""
    errors = []
    for kind, wrong in (("include", truth & ~mask), ("exclude", mask & ~truth)):
        _, labels, stats, _ = cv2.connectedComponentsWithStats(wrong.view(np.uint8))
        areas = np.append(0, stats[1:, cv2.CC_STAT_AREA])
        errors.append((areas.max(), kind, labels == areas.argmax()))
    _, kind, region = max(errors, key=lambda error: error[0])
    depth = cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    y, x = np.unravel_index(depth.argmax(), depth.shape)
    return kind, int(x), int(y)


if __name__ == "__main__":
    run_experiments(__doc__, examples, alone, clicks, ablation)
