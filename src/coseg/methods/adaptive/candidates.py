"""The overlapping regions of a photo among which the path chooses (Meng et al., 2012)."""

import numpy as np

from coseg.core.arrays import Floats, Integers, Mask

MOST = 48
DUPLICATE = 0.85
"""Regions whose intersection over union is above this count as one."""
SMALLEST, LARGEST = 0.005, 0.9
"""A candidate's share of the picture."""
SALIENCY_LEVELS = (0.3, 0.2, 0.4, 0.1, 0.5, 0.7)
INSIDE = 0.8
"""A region of the hierarchy belongs to a window that holds more than this share of it."""


def propose(
    atoms: Integers, segment: Mask, saliency: Floats, levels: Integers, windows: Integers
) -> Mask:
    """Regions from saliency, from objectness windows and from the contour hierarchy.

    Parameters
    ----------
    atoms : (height, width) labels
        The pieces of which all regions are made.
    segment : (atoms,) bool
        The initial segment, which is always the first candidate. The rest of the picture is next.
    saliency : (atoms,) floats
    levels : (levels, atoms) labels
        The hierarchy, from fine to coarse.
    windows : (n, 4) top, left, bottom, right

    Returns
    -------
    (candidates, atoms) bool, without near duplicates.
    """
    sizes = np.bincount(atoms.ravel())
    salient = [saliency > level for level in SALIENCY_LEVELS]
    framed = []
    for top, left, bottom, right in windows:
        inside = np.bincount(atoms[top:bottom, left:right].ravel(), minlength=len(sizes))
        for labels in levels[:2]:
            framed.append(
                (np.bincount(labels, inside) > INSIDE * np.bincount(labels, sizes))[labels]
            )
    frame = np.concatenate([atoms[0], atoms[-1], atoms[:, 0], atoms[:, -1]])
    enclosed = [~np.isin(labels, labels[frame]) for labels in levels[1:]]
    parts = np.vstack([_large_parts(labels, sizes) for labels in levels[1:]])
    parts = parts[np.argsort(-(parts @ sizes), kind="stable")]

    regions = np.vstack([*salient, *enclosed, *framed, parts])
    share = regions @ sizes / atoms.size
    # Even in the plainest photo, learning needs a rival to compare the segment with.
    given = [segment, ~segment] if segment.any() else [segment]
    regions = np.vstack([*given, regions[(share >= SMALLEST) & (share <= LARGEST)]])
    alike = overlaps(regions, sizes) > DUPLICATE
    kept: list[int] = []
    for index in range(len(regions)):
        if not alike[index, kept].any():
            kept.append(index)
    return regions[kept[:MOST]]


def _large_parts(labels: Integers, sizes: Integers) -> Mask:
    """One level's regions, but for the thousands of specks that a fine texture gives."""
    large = np.flatnonzero(np.bincount(labels, sizes) / sizes.sum() >= SMALLEST)
    return np.asarray(labels == large[:, None])


def overlaps(regions: Mask, sizes: Integers) -> Floats:
    """The intersection over union of each pair of ``(n, atoms)`` regions."""
    shared = (regions * sizes.astype(np.float32)) @ regions.T
    areas = shared.diagonal()
    return np.asarray(shared / np.maximum(areas[:, None] + areas - shared, 1))
