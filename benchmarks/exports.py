"""Time each export on small photos and on 24-megapixel ones, with their true masks.

python -m benchmarks.exports DATA
"""

import argparse
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks.sets import groups_of
from coseg.exports import export
from coseg.photos.decode import decode, digest
from coseg.png import encode_mask
from coseg.results import Location, Result, Results
from coseg.vision.resize import resize, resize_mask, size_with_area

EXPORTS = {
    "cutout": {"to": "cutout"},
    "cutout --webp": {"to": "cutout", "webp": True},
    "cutout --background": {"to": "cutout", "background": "white"},
    "alpha": {"to": "alpha"},
    "colmap": {"to": "colmap"},
    "colmap --grow": {"to": "colmap", "grow": 20},
    "coco": {"to": "coco"},
    "coco --polygons": {"to": "coco", "polygons": True},
    "yolo": {"to": "yolo"},
    "voc": {"to": "voc"},
}
GRAIN = 4  # Enlarged photos would compress far better than real ones.


def true_run(data: Path, folder: Path, count: int, pixels: int) -> Results:
    """Photos of the fashion set at a new size, as a run that found their true masks."""
    group, location = groups_of(data, "fashion")[0], Location(folder, folder)
    folder.mkdir()
    images = []
    for index, photo in enumerate(group.photos[:count]):
        picture = decode(photo).picture
        size = size_with_area(picture.shape, pixels)
        grain = np.random.default_rng(index).integers(0, 2 * GRAIN, (*size, 3), np.uint8)
        path, mask_name = f"{index}.jpg", f"{index}.png"
        cv2.imwrite(str(folder / path), cv2.add(resize(picture, size), grain)[..., ::-1])
        (folder / mask_name).write_bytes(encode_mask(resize_mask(group.truth(photo), size)))
        images.append(
            Result(
                path=path,
                group=group.name,
                status="found",
                size=size,
                digest=digest(folder / path),
                mask_name=mask_name,
                location=location,
            )
        )
    return Results(images=tuple(images), location=location, method="truth", parameters={})


def seconds_a_photo(run: Results, options: dict) -> float:
    with tempfile.TemporaryDirectory() as directory:
        start = time.perf_counter()
        export(run, directory, **options)
        return (time.perf_counter() - start) / len(run)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of benchmark sets")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as scratch:
        small = true_run(data, Path(scratch, "small"), 20, 500_000)
        large = true_run(data, Path(scratch, "large"), 4, 24_000_000)
        seconds_a_photo(small, EXPORTS["alpha"])  # Compiles or loads the kernels.
        print("| Seconds a photo | 0.5 MP | 24 MP |\n|---|---|---|")
        for name, options in EXPORTS.items():
            times = (f"{seconds_a_photo(run, options):.3f}" for run in (small, large))
            print(f"| `{name}` | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
