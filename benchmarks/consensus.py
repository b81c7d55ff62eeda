"""What the group, an example, clicks and each step add to consensus."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import cv2
import numpy as np

import coseg
from benchmarks.output import plot, print_head, print_row, run_experiments
from benchmarks.sets import SETS, Group, groups_of
from coseg.core.arrays import Mask
from coseg.core.grids import scaled_box
from coseg.core.png import decode_mask
from coseg.core.prediction import bounds_of
from coseg.core.prompts import Point
from coseg.core.workers import local_workers
from coseg.methods.consensus.strays import RegionTokens
from coseg.review.session import Session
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
    """J after each click on the review page, in the largest error of each group's worst photo."""
    print_head("set", *range(CLICKS + 1), "error removed", "own J lower", "others lose .02")
    curves = {}
    for name in ("captures", "icoseg", "davis"):
        curves[name], own, others = np.zeros(CLICKS + 1), [], []
        for group in (groups := groups_of(data, name)):
            overlaps = np.array(list(_reviewed(group)))
            curves[name] += overlaps.mean(axis=1) / len(groups)
            for before, gains in zip(overlaps, np.diff(overlaps, axis=0), strict=False):
                own.append(gains[before.argmin()] < 0)
                others.extend(np.delete(gains, before.argmin()) < -0.02)
        first, *_, last = curves[name]
        shares = (last - first) / (1 - first), fmean(own), fmean(others)
        print_row(name, *curves[name], *(f"{share:.1%}" for share in shares))
    plot(plots / "clicks.png", "clicks in each group", range(CLICKS + 1), "J", curves)


def _reviewed(group: Group) -> Iterator[list[float]]:
    """The J of each photo at first, and after each click."""
    truths = [group.truth(photo) for photo in group.photos]
    with TemporaryDirectory() as out, local_workers() as workers:
        coseg.segment(group.photos, out=out)
        with closing(Session(Path(out), workers)) as session:
            for count in range(CLICKS + 1):
                news = session.board.changes()
                while news["status"]["updating"]:
                    news = session.board.changes(news["status"]["revision"], 1)
                masks = [decode_mask(state.shown()) for state in session.board.states]
                yield (overlaps := list(map(jaccard, masks, truths)))
                if count < CLICKS:
                    worst = int(np.argmin(overlaps))
                    kind, x, y = _largest_error(masks[worst], truths[worst])
                    session.draw(worst, Point(x, y, kind == "include"))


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
