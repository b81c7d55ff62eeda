"""Accuracy, wall time and peak memory of ``coseg run``, beside a peer in the same run.

Options that are not listed here, such as --method, --quality and --set, go to ``coseg run``.
"""

import argparse
import json
import shlex
import shutil
import tempfile
from collections import defaultdict
from itertools import repeat
from pathlib import Path

import numpy as np

from benchmarks.measure import COSEG, Cost, measure
from benchmarks.output import print_head, print_row
from benchmarks.sets import SETS, Group, groups_of
from coseg import Results
from coseg.core.workers import local_workers
from coseg.io.masks import read_mask
from coseg.vision.scores import boundary_iou, jaccard, pixel_accuracy

COLUMNS = "set|run|J|J, held out|B|P|J of 0.95 or more|seconds|GB|times the peer's speed"


def score_groups(groups: list[Group], out: Path) -> list[np.ndarray]:
    """For each group, the J, B and P of each photo."""

    def score(group: Group, photo: Path) -> tuple[float, float, float]:
        pair = read_mask(out / "masks" / group.name / f"{photo.stem}.png"), group.truth(photo)
        return jaccard(*pair), boundary_iou(*pair), pixel_accuracy(*pair)

    with local_workers() as workers:
        return [np.array([*workers.map(score, repeat(each), each.photos)]) for each in groups]


def print_scores(
    name: str,
    run: str,
    groups: list[Group],
    scores: list[np.ndarray],
    cost: Cost,
    peer: Cost | None,
):
    j, b, p = np.transpose([each.mean(axis=0) for each in scores])
    held_out = j[[group.is_held_out for group in groups]]
    cells = [j.mean(), held_out.mean() if len(held_out) else "", b.mean(), p.mean()]
    cells += [f"{np.mean(np.vstack(scores)[:, 0] >= 0.95):.0%}"]
    cells += [f"{cost.seconds:.1f}", f"{cost.gigabytes:.2f}"]
    print_row(name, run, *cells, f"{peer.seconds / cost.seconds:.1f}" if peer else "")


def photo_records(name: str, groups: list[Group], scores: list[np.ndarray], out: Path):
    results = {result.path: result for result in Results.load(out)}
    for group, group_scores in zip(groups, scores, strict=True):
        for photo, score in zip(group.photos, group_scores, strict=True):
            result = results[f"{group.name}/{photo.name}"]
            yield {
                "set": name,
                "path": result.path,
                "J": score[0],
                "B": score[1],
                "confidence": result.confidence,
                "absent": result.status == "absent",
                "present": bool(group.truth(photo).any()),
            }


def print_absence_and_confidence(records: list[dict]) -> None:
    print_head(
        "set", "absent, of those without it", "absent, of those with it", "worst tenth, caught"
    )
    for name in [*dict.fromkeys(record["set"] for record in records), "all"]:
        rows = [record for record in records if name in (record["set"], "all")]
        absent, present, j, confidence = (
            np.array([row[key] for row in rows]) for key in ("absent", "present", "J", "confidence")
        )
        # A bad mask is caught if it is among the least confident fifth.
        bad = (j < np.quantile(j, 0.1))[np.argsort(confidence, kind="stable")]
        counts = (
            (absent[~present].sum(), (~present).sum()),
            (absent[present].sum(), present.sum()),
            (bad[: len(bad) // 5].sum(), bad.sum()),
        )
        print_row(name, *(f"{part} of {whole}" for part, whole in counts))


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("data", type=Path, help="the folder of benchmark sets")
    parser.add_argument("--sets", nargs="+", default=[*SETS, "intruders"], metavar="SET[/PART]")
    parser.add_argument("--peer", help="a command that takes PHOTOS and OUT, and writes OUT/masks")
    parser.add_argument("--qualities", nargs="+", default=[None], help="run each of these in turn")
    parser.add_argument("--records", type=Path, help="a JSON file for the figures of each photo")
    arguments, common = parser.parse_known_args()

    print_head(*COLUMNS.split("|"))
    records = defaultdict(list)
    for name in arguments.sets:
        groups = groups_of(arguments.data, name)
        with tempfile.TemporaryDirectory() as scratch:
            photos, peer_out = Path(scratch, "photos"), Path(scratch, "peer")
            for group in groups:
                shutil.copytree(group.folder, photos / group.name, copy_function=shutil.copyfile)
            peer, peer_j = None, []
            if arguments.peer:
                peer = measure(*shlex.split(arguments.peer), photos, peer_out)
                scores = score_groups(groups, peer_out)
                print_scores(name, "peer", groups, scores, peer, peer)
                peer_j = [each[:, 0].mean() for each in scores]
            for quality in arguments.qualities:
                options = [*common, *(["--quality", quality] if quality else [])]
                run, out = " ".join(options) or "default", Path(scratch, f"out-{quality}")
                command = (*COSEG, "run", photos, "--groups", "-o", out, *options)
                cost = measure(*command, cache=Path(scratch, f"cache-{quality}"))
                scores = score_groups(groups, out)
                print_scores(name, run, groups, scores, cost, peer)
                for group, ours, theirs in zip(groups, scores, peer_j, strict=False):
                    if ours[:, 0].mean() < theirs:
                        print_row(
                            f"{name}/{group.name}", run, ours[:, 0].mean(), f"peer {theirs:.3f}"
                        )
                records[run] += photo_records(name, groups, scores, out)
    for run, rows in records.items():
        print(f"\n{run}\n")
        print_absence_and_confidence(rows)
    if arguments.records:
        arguments.records.write_text(json.dumps(records))


if __name__ == "__main__":
    main()
