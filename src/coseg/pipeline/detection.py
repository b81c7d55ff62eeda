"""One of the objects in a result."""

from dataclasses import dataclass, field

import numpy as np

from coseg.core.arrays import Mask
from coseg.vision.regions import Region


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
