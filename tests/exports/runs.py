"""Finished runs with known masks, made without a method."""

import cv2
import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from coseg.core.png import encode_mask
from coseg.io.identity import digest
from coseg.io.names import mask_names
from coseg.pipeline.result import Location, Result
from coseg.pipeline.results import Results
from coseg.store.folder import OwnedFolder
from tests.io.samples import save, scene

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
noise_masks = arrays(bool, st.tuples(st.integers(1, 12), st.integers(1, 12))).filter(np.any)


def ring_and_island(height=120, width=160):
    """A mask with no symmetry: a ring that touches the frame, a part in its hole, and one apart."""
    mask = np.zeros((120, 160), np.uint8)
    cv2.circle(mask, (45, 50), 48, 255, -1)
    cv2.circle(mask, (45, 50), 22, 0, -1)
    cv2.circle(mask, (42, 47), 9, 255, -1)
    cv2.rectangle(mask, (115, 80), (150, 110), 255, -1)
    return cv2.resize(mask, (width, height)) > 127


MASK = ring_and_island()


def photograph(mask):
    """A reddish object on a bluish ground."""
    texture = scene(*mask.shape) // 8
    return np.where(mask[..., None], (200, 40, 30), (20, 90, 210)).astype(np.uint8) + texture


def finished_run(tmp_path, masks, *, orientation=1):
    """`masks` maps each photo's path to its mask, or None if it failed. Missing photos are made.

    A photo's first folder is its group.
    """
    location = Location(tmp_path / "photos", tmp_path / "out")
    names = [f"masks/{name}" for name in mask_names(list(masks))]
    folder = OwnedFolder(location.out)
    folder.claim([*names, "results.json", "report.html"])
    images = []
    for index, ((path, mask), name) in enumerate(zip(masks.items(), names, strict=True)):
        source = location.photos / path
        if not source.exists():
            picture = photograph(MASK if mask is None else mask)
            picture[:8, -8:] = index * 8
            save(source, picture, orientation, quality=95)
        group = path.partition("/")[0] if "/" in path else "photos"
        common = {"path": path, "group": group, "location": location}
        if mask is None:
            images.append(Result(**common, status="failed", error="it is damaged"))
            continue
        folder.write(name, encode_mask(mask))
        status = "found" if mask.any() else "absent"
        images.append(
            Result(**common, status=status, size=mask.shape, digest=digest(source), mask_name=name)
        )
    return Results(images=tuple(images), location=location, method="consensus", parameters={})


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def files(folder):
    found = (
        path for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".coseg")
    )
    return {path.relative_to(folder).as_posix() for path in found}
