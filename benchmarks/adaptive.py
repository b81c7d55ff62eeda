"""The experiments of Meng et al. (2013): ``python -m benchmarks.adaptive DATA``."""

import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np

import coseg
from benchmarks import adaptive_variants as variants
from benchmarks.output import plot, print_table, run_experiments
from benchmarks.sets import Group, groups_of
from coseg.methods.adaptive import Adaptive
from coseg.methods.adaptive.regions import FEATURES
from coseg.store.model_file import load_model
from coseg.vision.scores import pixel_accuracy

DEFAULT = Adaptive()
SETS = ("icoseg/meng-14", "msrc")
# The paper's table II: SaliencyCut, then its own method.
PUBLISHED = {
    "airshow-1": (.0666, .0985), "cheetah": (.3367, .1065), "pandas-1": (.2808, .3262),
    "kite-brighton": (.0366, .0413), "soccer-red": (.0726, .0869), "liberty": (.0964, .0864),
    "kendo-1": (.0283, .0933), "airshow-2": (.0289, .0076), "liverpool": (.1056, .0806),
    "alaska-bear": (.1586, .1629), "goose": (.2043, .2014), "red-sox": (.1506, .0470),
    "stonehenge-2": (.4278, .3942), "balloons": (.1372, .0104),
    "plane": (.1788, .2125), "cow": (.0832, .1274), "face": (.3573, .3079), "car": (.3022, .2844),
    "sheep": (.1031, .0646), "flower": (.1633, .2860), "sign": (.2573, .1282),
    "bird": (.1034, .0988), "chair": (.2064, .3498), "cat": (.1648, .1432), "dog": (.1969, .1183),
    "tree": (.3048, .2018), "building": (.3572, .2149), "bicycle": (.3535, .3971),
    "book": (.4707, .4322), "human": (.1546, .1528),
}  # fmt: skip
BASELINES = {"SaliencyCut": variants.SaliencyCutAlone(), "Equal weights": variants.FixedWeights()}
COMPARED = {**BASELINES, "Adaptive": DEFAULT}
DEPARTURES = {
    "Default": DEFAULT,
    "Objective as printed": variants.PrintedObjective(),
    "No ridge": Adaptive(ridge=0),
    "Plain similarity": variants.PlainSimilarity(),
    "Saliency for co-saliency": variants.SaliencyOnly(),
    "No final cut": variants.Unrefined(),
    "No ranking": variants.Unranked(),
}
SIMPLE_IMAGES = (4, 8, 12, 16, 20, 24, 28)
REUSES = ("Learned there", "Saved model", "Saved weights only", "SaliencyCut")


def classes(data: Path, plots: Path) -> None:
    """The error by class, beside the paper's table II, and the weights as in its figure 6."""
    for name in SETS:
        rows = {
            group.name: [*PUBLISHED[group.name], *(_run(group, m)[0] for m in COMPARED.values())]
            for group in groups_of(data, name)
        }
        header = (name, "Paper: SaliencyCut", "Paper: adaptive", *COMPARED)
        _print_errors(header, rows | {"Mean": _column_means(rows)})
    groups = [group for name in SETS for group in groups_of(data, name)]
    _plot_weights(plots / "adaptive-weights.png", groups)


def unseen(data: Path, plots: Path) -> None:
    """The error on the groups of icoseg that had no part in choosing the defaults."""
    groups = [group for group in groups_of(data, "icoseg") if group.name not in PUBLISHED]
    errors = [fmean(_run(group, method)[0] for group in groups) for method in COMPARED.values()]
    _print_errors(("", *COMPARED), {f"{len(groups)} groups": errors})


def departures(data: Path, plots: Path) -> None:
    """The error with each departure from the paper undone."""
    rows = {name: [_mean(data, each, m) for each in SETS] for name, m in DEPARTURES.items()}
    _print_errors(("", *SETS), rows)


def sweep(data: Path, plots: Path) -> None:
    """The paper's figure 7: the error against the number of simple photos."""
    rows = {
        name: [_mean(data, name, Adaptive(simple_images=m)) for m in SIMPLE_IMAGES] for name in SETS
    }
    _print_errors(("m", *SIMPLE_IMAGES), rows)
    plot(plots / "adaptive-sweep.png", "simple photos", SIMPLE_IMAGES, "error", rows)


def halves(data: Path, plots: Path) -> None:
    """A model of every other photo of each msrc group, applied to the rest."""
    rows = [_reuse(g.photos[::2], g, g.photos[1::2]) for g in groups_of(data, "msrc")]
    _print_errors(("Tested on", *REUSES), {"msrc, other half": np.mean(rows, axis=0)})


def across(data: Path, plots: Path) -> None:
    """As in the paper's table III: a model of an msrc group, applied to the same class of voc."""
    rows = {}
    for name in ("bird", "car", "chair", "sheep"):
        [source], [target] = (groups_of(data, f"{each}/{name}") for each in ("msrc", "voc"))
        rows[f"voc/{name}"] = _reuse(source.photos, target, target.photos)
    _print_errors(("Tested on", *REUSES), rows | {"voc, mean": _column_means(rows)})


def _reuse(source: Sequence[Path], group: Group, target: Sequence[Path]) -> list[float]:
    """The error on `target` for each of `REUSES`."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "model.npz"
        coseg.segment(source, method=DEFAULT, save_model=file)
        weights = tuple(load_model(file, DEFAULT.model_kind).weights.tolist())
        return [
            _error(group, target, DEFAULT),
            _error(group, target, DEFAULT, model=file),
            _error(group, target, variants.FixedWeights(weights=weights)),
            _error(group, target, BASELINES["SaliencyCut"]),
        ]


def _error(group: Group, photos: Sequence[Path], method: Adaptive, **options: Path) -> float:
    results = coseg.segment(photos, method=method, **options)
    pairs = zip(results, photos, strict=True)
    return 1 - fmean(pixel_accuracy(result.mask, group.truth(photo)) for result, photo in pairs)


@cache
def _run(group: Group, method: Adaptive) -> tuple[float, np.ndarray]:
    """The error on a whole group, and the weights learned there."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "model.npz"
        error = _error(group, group.photos, method, save_model=file)
        return error, load_model(file, method.model_kind).weights


def _mean(data: Path, name: str, method: Adaptive) -> float:
    return fmean(_run(group, method)[0] for group in groups_of(data, name))


def _column_means(rows: dict) -> np.ndarray:
    return np.mean(list(rows.values()), axis=0)


def _print_errors(header: Sequence[object], rows: dict) -> None:
    print_table(header, [(name, *(f"{e:.4f}" for e in errors)) for name, errors in rows.items()])


def _plot_weights(path: Path, groups: Sequence[Group]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 6), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, name in zip(panels, ("Default", "Objective as printed"), strict=True):
        weights = np.array([_run(group, DEPARTURES[name])[1] for group in groups])
        for shares, ends in zip(weights.T, weights.cumsum(axis=1).T, strict=True):
            axes.barh([group.name for group in groups], shares, left=ends - shares)
        axes.set(title=name, xlim=(0, 1), ylim=(len(groups) - 0.5, -0.5))
    figure.legend(FEATURES, loc="outside lower center", ncols=len(FEATURES), frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90, metadata={"Software": None})


if __name__ == "__main__":
    run_experiments(__doc__, classes, unseen, departures, sweep, halves, across)
