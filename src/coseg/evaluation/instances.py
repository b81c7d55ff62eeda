"""Counting the instances that match true ones."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coseg.core.errors import CosegError, must_read
from coseg.io.opening import open_image
from coseg.pipeline.result import Result


class Counts(NamedTuple):
    matched: int
    found: int
    true: int


def count_instances(result: Result | None, file: Path) -> Counts:
    """Compare with an image that gives each true instance a value of its own, and the rest 0."""
    with must_read(f"The true instances {file}"), open_image(file) as image:
        values = np.atleast_3d(np.asarray(image))[..., :3]
    labels = values.astype(np.int64) @ 256 ** np.arange(values.shape[2])
    areas = dict(zip(*np.unique(labels[labels > 0], return_counts=True), strict=True))
    found = result.instances if result and result.has_mask else []
    if result and found and labels.shape != result.size:
        raise CosegError(f"The true instances {file} must have the upright size of {result.path}.")
    matched = 0
    for region in (each.region for each in found):
        # Only one pair of either can overlap by more than half, so the pairing is one to one.
        shared = zip(*np.unique(labels[region.box][region.mask], return_counts=True), strict=True)
        matched += any(k and 2 * n > region.area + areas[k] - n for k, n in shared)
    return Counts(int(matched), len(found), len(areas))


def f1(photos: Iterable[Counts]) -> float:
    matched, found, true = map(sum, zip(*photos, strict=True))
    return 2 * matched / (found + true) if found + true else 1.0
