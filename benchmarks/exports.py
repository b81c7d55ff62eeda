"""Time each export, as a whole command, on few and many photos and on small and large ones.

python -m benchmarks.exports DATA
"""

import argparse
import itertools
import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measure import COSEG, Cost, measure
from benchmarks.output import print_head, print_row
from benchmarks.sets import groups_of
from coseg.folder import OwnedFolder
from coseg.photos.decode import decode, digest
from coseg.png import encode_mask
from coseg.results import INDEX, REPORT, Location, Result, Results
from coseg.vision.resize import resize, resize_mask, size_with_area

EXPORTS = (
    *("cutout", "cutout --webp", "cutout --background white", "alpha"),
    *("colmap", "colmap --grow 20", "nerfstudio", "meshroom", "metashape", "kohya", "onetrainer"),
    *("coco", "coco --polygons", "coco --split", "yolo", "voc"),
)
LOADS = ((2, 0.1), (2000, 0.1), (2, 24))  # Photos, and the megapixels of each.
GRAIN = 4  # Enlarged photos would compress far better than real ones.


def true_run(data: Path, folder: Path, count: int, megapixels: float) -> Path:
    """The output folder of a run that found the true masks of resized photos of the fashion set."""
    group, location = groups_of(data, "fashion")[0], Location(folder / "photos", folder / "out")
    scenes = []
    for photo in group.photos[:count]:
        picture = decode(photo).picture
        size = size_with_area(picture.shape, round(megapixels * 1e6))
        scenes.append((resize(picture, size), encode_mask(resize_mask(group.truth(photo), size))))

    (folder / "photos").mkdir(parents=True)
    out = OwnedFolder(location.out)
    out.claim([*(f"{index}.png" for index in range(count)), INDEX, REPORT])
    images = []
    for index, (picture, mask) in zip(range(count), itertools.cycle(scenes)):
        source, mask_name = folder / "photos" / f"{index}.jpg", f"{index}.png"
        grain = np.random.default_rng(index).integers(0, 2 * GRAIN, picture.shape, np.uint8)
        cv2.imwrite(str(source), cv2.add(picture, grain)[..., ::-1])
        out.write(mask_name, mask)
        images.append(
            Result(
                path=source.name,
                group=group.name,
                status="found",
                size=picture.shape[:2],
                digest=digest(source),
                mask_name=mask_name,
                preview_name=mask_name,
                location=location,
            )
        )
    Results(images=tuple(images), location=location, method="truth", parameters={}).complete(out)
    return location.out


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
        print_head(
            "Seconds", *(f"{count:,} photos of {size} MP" for count, size in LOADS), "Peak GB"
        )
        for export in EXPORTS:
            costs = [cost_of(export, out) for out in runs]
            peak = max(cost.gigabytes for cost in costs)
            print_row(f"`{export}`", *(f"{cost.seconds:.1f}" for cost in costs), f"{peak:.2f}")


if __name__ == "__main__":
    main()
