"""Choosing the photos of a data set that are held out from training."""

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import connected_components

from coseg.core.arrays import Floats
from coseg.io.decode import decode

SHARE = 0.2
NEAR_COPY = 0.97
"""The correlation of two thumbnails above which one only tests the memory of the other."""


def thumbnail(jpeg: bytes | None) -> Floats:
    """A small picture as a unit vector, which exposure and compression hardly change."""
    picture = decode(jpeg).picture if jpeg else np.zeros((1, 1, 3))
    small = cv2.resize(np.asarray(picture, np.float32), (16, 16), interpolation=cv2.INTER_AREA)
    centred = (small - small.mean(axis=(0, 1))).ravel()
    vector: Floats = centred / (np.linalg.norm(centred) + np.float32(1e-6))
    return vector


def held_out(thumbnails: Floats, classes: Sequence[set[str]]) -> list[bool]:
    """About a fifth of each class. Near-copies stay together, and most are left to train on.

    Parameters
    ----------
    classes
        Those that each photo has an instance of.
    """
    blocks = np.array_split(thumbnails, len(thumbnails) // 500 + 1)
    alike = vstack([csr_array(block @ thumbnails.T > NEAR_COPY) for block in blocks])
    count, families = connected_components(alike, directed=False)
    contents = [Counter[str]() for _ in range(count)]
    for family, names in zip(families, classes, strict=True):
        contents[family].update(names or {""})
    totals, held, chosen = sum(contents, Counter[str]()), Counter[str](), set()
    for family in sorted(range(count), key=lambda each: contents[each].total()):
        own = contents[family]
        is_wanted = any(held[name] < max(1, round(SHARE * totals[name])) for name in own)
        if is_wanted and all(held[name] + own[name] <= totals[name] / 2 for name in own):
            held += own
            chosen.add(family)
    return [each in chosen for each in families]
