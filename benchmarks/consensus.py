"""What the group, an example, clicks and the outline at full size each add to consensus."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

import coseg
from benchmarks.output import plot, print_head, print_row, run_experiments
from benchmarks.sets import SETS, Group, groups_of
from coseg.core.arrays import Mask
from coseg.core.grids import resize_mask
from coseg.core.workers import local_workers
from coseg.refine.stages import EdgeCut
from coseg.vision.scores import BOUNDARY_TOLERANCE, boundary_f, jaccard

CLICKS = 5


@dataclass(frozen=True)
class Interpolate:
    def __call__(self, prediction, scene):
        return prediction.redrawn(resize_mask(prediction.mask, scene.photo.size))


class Interpolated(coseg.Consensus):
    @property
    def stages(self):
        return tuple(Interpolate() if each == EdgeCut() else each for each in super().stages)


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
    for name in ("icoseg", "davis"):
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


def outlines(data: Path, plots: Path) -> None:
    """Boundary F-score at the usual tolerance and at a quarter of it."""
    print_head("set", "enlarged by", "F", "strict F")
    for name in ("fashion", "davis"):
        groups = groups_of(data, name)
        plain = _run(groups, method=Interpolated())
        for label, run in (("interpolation", plain), ("cuts in a band", _run(groups))):
            scores = (
                _mean(
                    [boundary_f(run[p].mask, g.truth(p), within) for p in g.photos] for g in groups
                )
                for within in (BOUNDARY_TOLERANCE, BOUNDARY_TOLERANCE / 4)
            )
            print_row(name, label, *scores)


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
    run_experiments(__doc__, examples, alone, clicks, outlines)
