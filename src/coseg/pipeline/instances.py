"""The separate objects in a result."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from coseg.core.arrays import Mask
from coseg.vision.regions import Region, connected_parts

if TYPE_CHECKING:
    from coseg.pipeline.result import Result

SPECK = 0.01
"""A region with under this share of the largest one's area is no object."""


@dataclass(frozen=True, eq=False)
class Detection:
    """One object in a photo, with the name of its `kind` and a `confidence` from 0 to 1."""

    region: Region = field(repr=False)
    kind: str
    confidence: float

    @property
    def mask(self) -> Mask:
        """Boolean, of the photo's ``(height, width)``."""
        mask = np.zeros(self.region.size, bool)
        mask[self.region.box] = self.region.mask
        return mask

    @property
    def box(self) -> tuple[int, int, int, int]:
        """``(x0, y0, x1, y1)``, as `Result.box` is."""
        return self.region.xyxy


def instances_of(result: "Result") -> list[Detection]:
    """One object for each connected region of the mask that is no speck, the largest first."""
    if not (mask := result.mask).any():
        return []
    parts = sorted(connected_parts(Region.of(mask)), key=lambda part: -part.area)
    least = SPECK * parts[0].area
    return [Detection(p, result.group, result.confidence) for p in parts if p.area >= least]
