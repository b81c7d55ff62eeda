"""Time each export, as a whole command, on few and many photos and on small and large ones.

python -m benchmarks.exports DATA
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.loads import LOAD_NAMES, LOADS, true_run
from benchmarks.measure import COSEG, Cost, measure
from benchmarks.output import print_head, print_row

EXPORTS = (
    *("cutout", "cutout --webp", "cutout --background white", "alpha"),
    *("colmap", "colmap --grow 20", "nerfstudio", "meshroom", "metashape", "kohya", "onetrainer"),
    *("coco", "coco --polygons", "coco --split", "yolo", "voc"),
)


def cost_of(export: str, out: Path) -> Cost:
    cost = measure(*COSEG, "export", out, "-o", out.parent / "export", "--to", *export.split())
    shutil.rmtree(out.parent / "export")
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of benchmark sets")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as scratch:
        runs = [true_run(data, Path(scratch, str(load)), *load) for load in LOADS]
        cost_of("alpha", runs[0])  # Compiles the kernels.
        print_head("Seconds", *LOAD_NAMES, "Peak GB")
        for export in EXPORTS:
            costs = [cost_of(export, out) for out in runs]
            peak = max(cost.gigabytes for cost in costs)
            print_row(f"`{export}`", *(f"{cost.seconds:.1f}" for cost in costs), f"{peak:.2f}")


if __name__ == "__main__":
    main()
