"""A small object is described again in a crop of its photo, where far more patches fall on it."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import cv2
import numpy as np

from coseg.core.arrays import Array, Floats, Mask, Picture
from coseg.core.grids import padded_box, resize_mask, scaled_box
from coseg.core.prediction import Instance, Prediction, bounds_of, soft_logits
from coseg.refine.scene import Scene
from coseg.vision.scores import jaccard

MARGIN = 1.0
"""In patches of the whole photo."""
LEAST_OVERLAP = 0.5
THICKEST_LINE, SHORTEST_LINE = 6, 15
"""In pixels of the earlier mask, ten of which span a patch."""


class CropMethod(Protocol):
    @property
    def pixels(self) -> int: ...

    def redraw(self, model: Any, crop: Picture, scores: Floats, /) -> Mask: ...


@dataclass(frozen=True)
class CloserLook:
    """Has `method` draw a mask again from a crop, if that is under `share` of the photo."""

    method: CropMethod
    share: float

    def __call__(self, prediction: Prediction, scene: Scene) -> Prediction:
        if not prediction.instances:
            return prediction
        mask = prediction.mask
        near = padded_box(mask, round(MARGIN * np.sqrt(mask.size / prediction.scores.size)))
        earlier = mask[near]
        if (share := earlier.size / mask.size) >= self.share:
            return prediction
        picture = replace(scene, pixels=round(self.method.pixels / share)).decoded.picture
        box = scaled_box(near, mask.shape, picture.shape)
        crop = np.ascontiguousarray(picture[box])
        scores: Array = cv2.resize(prediction.scores, mask.shape[::-1], None, 0, 0, cv2.INTER_CUBIC)
        drawn = self.method.redraw(scene.model, crop, scores[near])

        # What was left out as a stray must not come back.
        _, pieces = cv2.connectedComponents(drawn.view(np.uint8))
        drawn &= np.isin(pieces, pieces[resize_mask(earlier, drawn.shape)])
        drawn |= resize_mask(_lost_lines(earlier, resize_mask(drawn, earlier.shape)), drawn.shape)
        if jaccard(resize_mask(drawn, earlier.shape), earlier) < LEAST_OVERLAP:
            return prediction
        instance = Instance(soft_logits(drawn), bounds_of(box), prediction.confidence)
        return replace(prediction, size=picture.shape[:2], instances=(instance,))


def _lost_lines(earlier: Mask, drawn: Mask) -> Mask:
    """The handles and aerials of `earlier` that `drawn` mostly lacks.

    In a crop they get patches of their own, which look less like the object than shared ones did.
    """
    square = np.ones((THICKEST_LINE + 1,) * 2, np.uint8)
    thin = cv2.morphologyEx(earlier.view(np.uint8), cv2.MORPH_TOPHAT, square)
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(thin)
    is_long = stats[:, 2:4].max(axis=1) >= SHORTEST_LINE
    is_lost = np.bincount(pieces[drawn], minlength=count) < stats[:, cv2.CC_STAT_AREA] / 3
    lost: Mask = (is_long & is_lost)[pieces] & thin.view(bool)
    return lost
