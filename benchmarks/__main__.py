"""Accuracy, wall time and peak memory of ``coseg run``, beside GrabCut in the same run.

Options that are not listed here, such as --method, --quality and --set, go to ``coseg run``.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.measure import COSEG, Cost, measure
from benchmarks.sets import SETS, Group, groups_of
from coseg import Results
from coseg.evaluation import Scores, score_mask
from coseg.photos.decode import read_mask

COLUMNS = "set|run|J|J, tuning half|J, other half|P|F|seconds|GB|times GrabCut's speed"


def score_groups(groups: list[Group], out: Path) -> list[list[Scores]]:
    return [
        [
            score_mask(
                read_mask(out / "masks" / group.name / f"{each.stem}.png"), group.truth(each)
            )
            for each in group.photos
        ]
        for group in groups
    ]


def print_row(name: str, run: str, scores: list[list[Scores]], cost: Cost, peer: Cost | None):
    means = [Scores.mean(group) for group in scores]
    overall = Scores.mean(means)
    # Parameters were chosen on the second, fourth... group of each set, in order of name.
    halves = [
        f"{fmean(m.j for m in half):.3f}" if half else "" for half in (means[1::2], means[::2])
    ]
    cells = [name, run, f"{overall.j:.3f}", *halves, f"{overall.p:.3f}", f"{overall.f:.3f}"]
    cells += [f"{cost.seconds:.1f}", f"{cost.gigabytes:.2f}"]
    cells += [f"{peer.seconds / cost.seconds:.1f}" if peer else ""]
    print(f"| {' | '.join(cells)} |", flush=True)


def photo_records(name: str, groups: list[Group], scores: list[list[Scores]], out: Path):
    results = {result.path: result for result in Results.load(out)}
    for group, group_scores in zip(groups, scores, strict=True):
        for photo, score in zip(group.photos, group_scores, strict=True):
            result = results[f"{group.name}/{photo.name}"]
            yield {
                "set": name,
                "path": result.path,
                "J": score.j,
                "confidence": result.confidence,
                "absent": result.status == "absent",
                "present": bool(group.truth(photo).any()),
            }


def print_absence_and_confidence(records: list[dict]) -> None:
    print("\n| set | absent, of those without the object | absent, of those with it | ", end="")
    print("masks with J < .5 in the least confident fifth |\n|---|---|---|---|")
    for name in [*dict.fromkeys(record["set"] for record in records), "all"]:
        rows = [record for record in records if name in (record["set"], "all")]
        absent, present, j, confidence = (
            np.array([row[key] for row in rows]) for key in ("absent", "present", "J", "confidence")
        )
        bad = (j < 0.5)[np.argsort(confidence, kind="stable")]
        print(
            f"| {name} | {absent[~present].sum()} of {(~present).sum()} "
            f"| {absent[present].sum()} of {present.sum()} "
            f"| {bad[: len(bad) // 5].sum()} of {bad.sum()} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("data", type=Path, help="the folder of benchmark sets")
    parser.add_argument("--sets", nargs="+", default=[*SETS, "intruders"], metavar="SET[/PART]")
    parser.add_argument("--grabcut", nargs="*", metavar="SET", help="the sets to run it on (all)")
    parser.add_argument("--records", type=Path, help="a JSON file for the figures of each photo")
    arguments, run_options = parser.parse_known_args()

    print(f"| {COLUMNS.replace('|', ' | ')} |\n{'|---' * (COLUMNS.count('|') + 1)}|")
    records = []
    for name in arguments.sets:
        groups = groups_of(arguments.data, name)
        with tempfile.TemporaryDirectory() as scratch:
            photos, out, peer_out, cache = (Path(scratch) / part for part in "abcd")
            for group in groups:
                shutil.copytree(group.folder, photos / group.name, copy_function=shutil.copyfile)
            peer = None
            if arguments.grabcut is None or name in arguments.grabcut:
                peer = measure(sys.executable, "-m", "benchmarks.grabcut", photos, peer_out)
                print_row(name, "GrabCut", score_groups(groups, peer_out), peer, peer)
            cost = measure(*COSEG, "run", photos, "--groups", "-o", out, *run_options, cache=cache)
            scores = score_groups(groups, out)
            print_row(name, " ".join(run_options) or "default", scores, cost, peer)
            records += photo_records(name, groups, scores, out)
    print_absence_and_confidence(records)
    if arguments.records:
        arguments.records.write_text(json.dumps(records))


if __name__ == "__main__":
    main()
