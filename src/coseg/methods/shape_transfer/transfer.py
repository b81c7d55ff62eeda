"""From masks to soft labels on the patches: within a group, or from a group to one more photo."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np

from coseg.core.arrays import Array, Floats, Mask
from coseg.methods.base import ParallelMap
from coseg.methods.shape_transfer.labels import LabelSystem, Sparse, add_product, compressed_rows
from coseg.methods.shape_transfer.patches import Patches

Transfer = Callable[[Sequence[Mask]], Iterable[Array]]

# Columns of Z that are solved together. A block this narrow stays in the processor's cache.
BLOCK = 32
# Stretching less than this would make an object out of the solver's error.
LEAST_SPAN = 0.1


class JointTransfer:
    """Solves for the labels of all photos at once, each time from the solution before."""

    def __init__(self, system: LabelSystem, patches: Patches, parallel: ParallelMap) -> None:
        self._system, self._patches, self._parallel = system, patches, parallel
        self._blocks: Sequence[Array] = ()

    def __call__(self, masks: Sequence[Mask]) -> Iterable[Floats]:
        """Each photo's ``(patches, side * side)`` part of Z, for the Y that `masks` give."""
        labels = list(self._parallel(self._patches.of, masks))
        count = max(1, labels[0].shape[1] // BLOCK)
        blocks = np.array_split(np.concatenate(labels), count, axis=1)
        self._blocks = list(self._parallel(self._system.solve, blocks, self._blocks or blocks))
        photos = pairwise(np.cumsum([0, *map(len, labels)]))
        parts = [[block[first:stop] for block in self._blocks] for first, stop in photos]
        return self._parallel(np.hstack, parts)


def mix_labels(rows: Sparse, labels: Mask) -> Floats:
    """``rows @ labels``: the shapes that the partners' patches lend to one photo's."""
    lent = np.zeros((rows.shape[0], labels.shape[1]), np.float32)
    add_product(lent, 1.0, compressed_rows(rows), labels.view(np.uint8))
    return lent


def stretch(soft: Array) -> Floats:
    """One photo's labels, scaled to span 0 to 1. Labels that barely differ are only clipped."""
    soft = soft.astype(np.float32, copy=False)
    least, span = soft.min(), np.ptp(soft)
    stretched: Floats = (soft - least) / span if span > LEAST_SPAN else soft.clip(0, 1)
    return stretched
