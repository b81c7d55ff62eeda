"""Accuracy, wall time and peak memory of ``coseg run``, beside GrabCut in the same run.

Options that are not listed here, such as --method, --quality and --set, go to ``coseg run``.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.measure import COSEG, Cost, measure
from benchmarks.output import print_head, print_row
from benchmarks.sets import SETS, Group, groups_of
from coseg import Results
from coseg.evaluation.scoring import Scores, score_mask
from coseg.io.masks import read_mask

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


def print_scores(name: str, run: str, scores: list[list[Scores]], cost: Cost, peer: Cost | None):
    means = [Scores.mean(group) for group in scores]
    overall = Scores.mean(means)
    # Parameters were chosen on the second, fourth... group of each set, in order of name.
    halves = [
        f"{fmean(m.j for m in half):.3f}" if half else "" for half in (means[1::2], means[::2])
    ]
    cells = [name, run, f"{overall.j:.3f}", *halves, f"{overall.p:.3f}", f"{overall.f:.3f}"]
    cells += [f"{cost.seconds:.1f}", f"{cost.gigabytes:.2f}"]
    cells += [f"{peer.seconds / cost.seconds:.1f}" if peer else ""]
    print_row(*cells)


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
    print_head("set", "absent, of those without it", "absent, of those with it", "J < .5, caught")
    for name in [*dict.fromkeys(record["set"] for record in records), "all"]:
        rows = [record for record in records if name in (record["set"], "all")]
        absent, present, j, confidence = (
            np.array([row[key] for row in rows]) for key in ("absent", "present", "J", "confidence")
        )
        # A bad mask is caught if it is among the least confident fifth.
        bad = (j < 0.5)[np.argsort(confidence, kind="stable")]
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
    parser.add_argument("--grabcut", nargs="*", metavar="SET", help="the sets to run it on (all)")
    parser.add_argument("--qualities", nargs="+", default=[None], help="run each of these in turn")
    parser.add_argument("--records", type=Path, help="a JSON file for the figures of each photo")
    arguments, common = parser.parse_known_args()

    print_head(*COLUMNS.split("|"))
    records = defaultdict(list)
    for name in arguments.sets:
        groups = groups_of(arguments.data, name)
        with tempfile.TemporaryDirectory() as scratch:
            photos, peer_out = Path(scratch, "photos"), Path(scratch, "grabcut")
            for group in groups:
                shutil.copytree(group.folder, photos / group.name, copy_function=shutil.copyfile)
            peer = None
            if arguments.grabcut is None or name in arguments.grabcut:
                peer = measure(sys.executable, "-m", "benchmarks.grabcut", photos, peer_out)
                print_scores(name, "GrabCut", score_groups(groups, peer_out), peer, peer)
            for quality in arguments.qualities:
                options = [*common, *(["--quality", quality] if quality else [])]
                run, out = " ".join(options) or "default", Path(scratch, f"out-{quality}")
                command = (*COSEG, "run", photos, "--groups", "-o", out, *options)
                cost = measure(*command, cache=Path(scratch, f"cache-{quality}"))
                scores = score_groups(groups, out)
                print_scores(name, run, scores, cost, peer)
                records[run] += photo_records(name, groups, scores, out)
    for run, rows in records.items():
        print(f"\n{run}\n")
        print_absence_and_confidence(rows)
    if arguments.records:
        arguments.records.write_text(json.dumps(records))


if __name__ == "__main__":
    main()
