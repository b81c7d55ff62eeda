"""Few and many photos, small and large, for timing whole commands."""

import itertools
from pathlib import Path

import cv2
import numpy as np

from benchmarks.sets import groups_of
from coseg.core.grids import resize, resize_mask, size_with_area
from coseg.core.png import encode_mask
from coseg.io.decode import decode
from coseg.io.identity import digest
from coseg.pipeline.result import Location, Result
from coseg.pipeline.results import Results
from coseg.store.folder import OwnedFolder
from coseg.store.results_file import INDEX, REPORT

LOADS = ((2, 0.1), (2000, 0.1), (2, 24))  # Photos, and the megapixels of each.
LOAD_NAMES = [f"{count:,} photos of {size} MP" for count, size in LOADS]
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
    Results(images=tuple(images), location=location, method="consensus", parameters={}).complete(
        out
    )
    return location.out
