"""The experiments of Teng et al. (2016): ``python -m benchmarks.shape_transfer DATA``."""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

import coseg
from benchmarks.output import plot, print_table, run_experiments
from benchmarks.sets import Group, groups_of
from benchmarks.shape_transfer_variants import SWEEPS, Averaging, Diffusion, solver_errors
from coseg.methods.shape_transfer import ShapeTransfer
from coseg.vision.scores import jaccard, pixel_accuracy

DEFAULT = ShapeTransfer()
PAPER = ShapeTransfer(shared_colour=0)
# The paper's table 1, in the order of the subset teng-16.
PUBLISHED = (.861, .972, .936, .844, .905, .892, .878, .961,
             .835, .980, .905, .984, .893, .969, .966, .938)  # fmt: skip
ALPHAS = (0, 0.1, 0.3, 1, 3, 10)
GROUP_SIZES = (1, 2, 5, 10, 20, 30, 60)
SOLVERS = {"Conjugate gradients": PAPER, "Printed diffusion": Diffusion(shared_colour=0)}


def classes(data: Path, plots: Path) -> None:
    """P for each class of iCoseg, beside the paper's."""
    groups = groups_of(data, "icoseg/teng-16")
    values = [
        (published, _scores(group, PAPER)[1], _scores(group, DEFAULT)[1])
        for group, published in zip(groups, PUBLISHED, strict=True)
    ]
    rows = [(group.name, *each) for group, each in zip(groups, values, strict=True)]
    header = ("Class", "Published", "Paper's setting", "Default")
    print_table(header, [*rows, ("Mean", *np.mean(values, axis=0))])


def fashion(data: Path, plots: Path) -> None:
    """J on all of fashion, with and without transfer."""
    groups = groups_of(data, "fashion")
    rows = [
        (name, _mean_j(groups, method), _mean_j(groups, dataclasses.replace(method, alpha=0)))
        for name, method in (("Paper's setting", PAPER), ("Default", DEFAULT))
    ]
    print_table(("", "J", "J at `alpha=0`"), rows)


def alpha(data: Path, plots: Path) -> None:
    """The paper's figure 5a."""
    groups = _held_out(data)
    values = [_mean_j(groups, dataclasses.replace(PAPER, alpha=each)) for each in ALPHAS]
    print_table(("alpha", *ALPHAS), [("J", *values)])
    plot(plots / "shape-transfer-alpha.png", "alpha", ALPHAS, "J", {"": values})


def size(data: Path, plots: Path) -> None:
    """The paper's figure 5b: the same 60 photos in smaller and smaller groups."""
    photos = [(group, photo) for group in _held_out(data) for photo in group.photos]

    def split(count: int, sample: int) -> float:
        method = dataclasses.replace(PAPER, sample=sample)
        parts = [photos[first : first + count] for first in range(0, len(photos), count)]
        return float(np.mean([_score_photos(part, method)[0] for part in parts]))

    values = [split(count, count) for count in GROUP_SIZES]
    print_table(("Photos in a group", *GROUP_SIZES), [("J", *values)])
    print(f"All 60, with 20 solved jointly and transfer to the rest: J {split(60, 20):.3f}\n")
    plot(plots / "shape-transfer-size.png", "photos in a group", GROUP_SIZES, "J", {"": values})


def weights(data: Path, plots: Path) -> None:
    """The weights of locally linear embedding against plain averaging."""
    small = [group for group in groups_of(data, "icoseg/teng-16") if len(group.photos) <= 18]
    rows = [
        (name, _mean_j(_held_out(data), method), _mean_j(small, method))
        for name, method in (("LLE", PAPER), ("Averaging", Averaging(shared_colour=0)))
    ]
    print_table(("Weights", "J, fashion", f"J, {len(small)} smallest classes of `teng-16`"), rows)


def solver(data: Path, plots: Path) -> None:
    """The printed label diffusion against conjugate gradients."""
    groups = _held_out(data)
    errors = solver_errors(groups[0].photos, SOLVERS, (1, 3))
    lines = {f"{name}, alpha {alpha}": each for (name, alpha), each in errors.items()}
    label = "RMS error of the labels"
    plot(plots / "shape-transfer-solver.png", "step", range(1, SWEEPS + 1), label, lines, "log")
    rows = [
        (name, f"{errors[name, 1][-1]:.2g}", f"{errors[name, 3][-1]:.2g}", _mean_j(groups, method))
        for name, method in SOLVERS.items()
    ]
    error = f"Error after {SWEEPS} steps, `alpha=1`"
    print_table(("Solver", error, "At `alpha=3`", "J, `alpha=1`"), rows)


def _held_out(data: Path) -> list[Group]:
    """The fashion groups that had no part in choosing the defaults."""
    return groups_of(data, "fashion")[2:]


def _score_photos(photos: Sequence[tuple[Group, Path]], method: ShapeTransfer) -> list[float]:
    """Mean J and P of photos that are segmented as one group."""
    results = coseg.segment([photo for _, photo in photos], method=method)
    truths = [group.truth(photo) for group, photo in photos]
    pairs = [(result.mask, truth) for result, truth in zip(results, truths, strict=True)]
    return [np.mean([score(*pair) for pair in pairs]) for score in (jaccard, pixel_accuracy)]


@cache
def _scores(group: Group, method: ShapeTransfer) -> list[float]:
    return _score_photos([(group, photo) for photo in group.photos], method)


def _mean_j(groups: Iterable[Group], method: ShapeTransfer) -> float:
    return float(np.mean([_scores(group, method)[0] for group in groups]))


if __name__ == "__main__":
    run_experiments(__doc__, classes, fashion, alpha, size, weights, solver)
