"""All that the method needs of one photo."""

from dataclasses import dataclass

import numpy as np

from coseg.core.arrays import Array, Floats, Integers, Mask, Picture
from coseg.core.grids import resize, size_with_area
from coseg.methods.adaptive import complexity
from coseg.methods.adaptive.candidates import propose
from coseg.methods.adaptive.contours import nested_regions
from coseg.methods.adaptive.inner_distance import inner_shape_contexts
from coseg.methods.adaptive.objectness import best_windows
from coseg.methods.adaptive.phog import phog
from coseg.methods.adaptive.region_contrast import region_contrast
from coseg.methods.adaptive.saliency_cut import saliency_cut
from coseg.methods.adaptive.self_similarity import self_similarity
from coseg.vision.sift import dense_sift

PIXELS = 40_000
SHORTEST_SIDE = 48
FINEST = 0.06
THRESHOLDS = (0.18, 0.21, 0.25, 0.3, 0.35, 0.42)
"""Of the contour hierarchy. They give about as many regions as in the paper's figure 2."""
STEP = 6
"""The distance between the pixels that have a SIFT and a self-similarity descriptor."""
OUTLINE_POINTS = 40


@dataclass(frozen=True)
class Features:
    """One photo, at about `PIXELS` pixels.

    Attributes
    ----------
    picture : (height, width, 3) uint8
    atoms : (height, width) uint16
        Labels of the small pieces of which every candidate is made.
    saliency : (atoms,) float32
    candidates : (candidates, atoms) bool
        The first is the SaliencyCut, which may be empty.
    region_count, window_focus
        The two measures of complexity.
    sift, self_similarity : (rows, columns, length) uint8
        Descriptors at every `STEP`-th pixel.
    shape_contexts : (candidates, OUTLINE_POINTS, length) uint8
    phog : (candidates, length) float32
    """

    picture: Picture
    atoms: Integers
    saliency: Floats
    candidates: Mask
    region_count: int
    window_focus: float
    sift: Array
    self_similarity: Array
    shape_contexts: Array
    phog: Floats

    @property
    def sizes(self) -> Integers:
        """The pixels in each atom."""
        return np.bincount(self.atoms.ravel())


def describe(picture: Picture) -> Features:
    """Measure the picture's complexity, cut out what is salient, and describe its candidates."""
    # Region counts and descriptors compare only at one scale, so small pictures are enlarged.
    longest = PIXELS // SHORTEST_SIDE
    size = np.clip(size_with_area(picture.shape, PIXELS), SHORTEST_SIDE, longest)
    picture = resize(picture, tuple(size))
    levels = nested_regions(picture, (FINEST, *THRESHOLDS))
    windows = best_windows(picture, complexity.WINDOWS)
    saliency = region_contrast(picture)
    segment = saliency_cut(picture, saliency)

    _, pixels, atoms = np.unique(2 * levels[0] + segment, return_index=True, return_inverse=True)
    saliency = np.bincount(atoms.ravel(), saliency.ravel()) / np.bincount(atoms.ravel())
    atom_levels = levels.reshape(len(levels), -1)[:, pixels]
    candidates = propose(atoms, segment.ravel()[pixels], saliency, atom_levels, windows)
    masks = np.take(candidates, atoms, axis=1)
    return Features(
        picture=picture,
        atoms=atoms.astype(np.uint16),
        saliency=saliency.astype(np.float32),
        candidates=candidates,
        region_count=complexity.region_count(levels[1:]),
        window_focus=complexity.window_focus(windows, picture.shape),
        sift=dense_sift(picture, step=STEP),
        self_similarity=_self_similarity(picture),
        shape_contexts=np.stack([inner_shape_contexts(mask, OUTLINE_POINTS) for mask in masks]),
        phog=phog(picture, masks),
    )


def _self_similarity(picture: Picture) -> Array:
    """At half size, where 10 pixels span what the usual 40 do in a photo 500 pixels wide."""
    half = resize(picture, tuple(-(-side // 2) for side in picture.shape[:2]))
    grid = np.indices(half.shape[:2])[:, :: STEP // 2, :: STEP // 2]
    points = np.ascontiguousarray(grid.reshape(2, -1).T)
    return self_similarity(half, points, radius=10, patch=3).reshape(*grid.shape[1:], -1)
