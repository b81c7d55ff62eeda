"""SAM looks again, closer, where it was least sure of the outline, as at thin parts."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from coseg.core.arrays import Box, Floats, Picture
from coseg.core.grids import resize_smoothly, scaled_box
from coseg.core.prediction import SURE, Prediction
from coseg.networks.loading import load_sam
from coseg.networks.sam2.layout import STRIDE
from coseg.networks.weights import SAM
from coseg.refine.sam_prompts import improved
from coseg.refine.scene import Scene
from coseg.vision.scores import jaccard

SIDE, ZOOM = 448, 3
"""A tile's pixels as SAM sees it, and how many tiles span the crop."""
OVERLAPS, MOST_WEIGHT = (0.6, 0.85), 0.6
"""A tile hides what the object is, so its answer counts only as far as it matches the first."""
INSET = 0.7
"""How far inside the object SAM's outline lies, in logits."""

_CELLS = SIDE // STRIDE
_RAMP = np.minimum(np.arange(_CELLS) + 0.5, _CELLS - 0.5 - np.arange(_CELLS)).clip(0, 12) / 12
_WINDOW = np.outer(_RAMP, _RAMP).astype(np.float32)


@dataclass(frozen=True)
class SecondLook:
    """Redraws up to `tiles` parts of each instance."""

    tiles: int
    device: str = "cpu"

    def __call__(self, prediction: Prediction, scene: Scene) -> Prediction:
        picture, instances = scene.decoded.picture, []
        for each in prediction.instances:
            crop = picture[scaled_box(each.box, prediction.size, picture.shape)]
            # A small photo has shown SAM all of its pixels already.
            is_small = crop.size // 3 < (ZOOM * SIDE // 2) ** 2
            instances.append(
                each if is_small else replace(each, logits=self._on(crop, each.logits))
            )
        return replace(prediction, instances=tuple(instances))

    def _on(self, crop: Picture, first: Floats) -> Floats:
        sam, logits = load_sam(SAM, self.device), resize_smoothly(first, (ZOOM * _CELLS,) * 2)
        doubt = np.exp(-np.abs(logits) / 2) * (np.abs(logits) < SURE / 2)
        for _ in range(self.tiles):
            tile = _fullest_tile(doubt)
            before = logits[tile]
            doubt[tile] *= 1 - _WINDOW
            if 0 < np.mean(before > 0) < 1:
                part = crop[scaled_box(tile, logits.shape, crop.shape)]
                after = improved(sam, sam.encode(part, (SIDE, SIDE)), before).clip(-SURE, SURE)
                weight = np.interp(jaccard(after > 0, before > 0), OVERLAPS, (0, MOST_WEIGHT))
                before += np.float32(weight) * _WINDOW * (after + INSET - before)
        return logits


def _fullest_tile(values: Floats) -> Box:
    sums = cv2.matchTemplate(values, _WINDOW, cv2.TM_CCORR)
    top, left = divmod(int(sums.argmax()), sums.shape[1])
    return slice(top, top + _CELLS), slice(left, left + _CELLS)
