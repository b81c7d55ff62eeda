"""How well masks are divided into instances, and folders sorted into kinds."""

import hashlib
import shutil
import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment

import coseg
from benchmarks.output import print_head, print_row, run_experiments
from benchmarks.sets import groups_of
from coseg.core.workers import local_workers
from coseg.vision.scores import jaccard


def instances(data: Path, plots: Path) -> None:
    """Instance F1, and the share of matched fruits that `--kinds` gives the right kind."""
    root = data / "instances"
    results = coseg.segment(root / "images", groups=True)
    scores = coseg.evaluate(results, root / "masks", instances=root / "ids").instances
    pairs = []
    for result in coseg.segment(root / "images/fruits", kinds="auto"):
        ids, kinds = (
            np.asarray(Image.open(root / part / "fruits" / f"{result.source.stem}.png"))
            for part in ("ids", "kinds")
        )
        for each in result.instances:
            number = np.bincount(ids[each.mask]).argmax()
            if number and jaccard(each.mask, ids == number) > 0.5:
                pairs.append((each.kind, kinds[ids == number].max()))
    print_head(*scores, "right kind")
    print_row(*scores.values(), _sorting_score(pairs))


def single(data: Path, plots: Path) -> None:
    """How many photos of captures have exactly one instance."""
    results = coseg.segment(data / "captures/images", groups=True)
    with local_workers() as workers:
        counts = list(workers.map(lambda result: len(result.instances), results))
    print(f"{counts.count(1)} of {len(counts)}")


def sorting(data: Path, plots: Path) -> None:
    """A set's photos in one folder under meaningless names, with no option."""
    print_head("set", "kinds", "sorting score", "J")
    for name in ("subjects", "msrc"):
        with tempfile.TemporaryDirectory() as folder:
            origins = {}
            for group in groups_of(data, name):
                for photo in group.photos:
                    file = hashlib.sha256(photo.read_bytes() + group.name.encode()).hexdigest()
                    shutil.copyfile(photo, Path(folder, file + photo.suffix))
                    origins[file + photo.suffix] = group, photo
            results = [(each, *origins[each.path]) for each in coseg.segment(folder)]
            pairs = [(result.group, group.name) for result, group, _ in results]
            j = ""
            if (data / name / "masks").is_dir():
                j = fmean(jaccard(each.mask, group.truth(photo)) for each, group, photo in results)
            print_row(name, len(dict(pairs)), _sorting_score(pairs), j)


def _sorting_score(pairs: list[tuple]) -> float:
    """The share in the right kind, when found and true kinds are paired one to one."""
    found, true = (np.unique(column, return_inverse=True)[1] for column in zip(*pairs, strict=True))
    table = np.zeros((found.max() + 1, true.max() + 1))
    np.add.at(table, (found, true), 1)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(pairs))


if __name__ == "__main__":
    run_experiments(__doc__, instances, single, sorting)
