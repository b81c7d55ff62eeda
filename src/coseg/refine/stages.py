"""What a stage is, and the stages that end every method."""

from dataclasses import dataclass, replace
from typing import Protocol

import cv2
import numpy as np

from coseg.core.grids import scaled_box
from coseg.core.prediction import Prediction
from coseg.refine.outline import full_size_mask
from coseg.refine.scene import Scene


class Stage(Protocol):
    """One step of refinement. It is a frozen dataclass, whose `repr` is part of a cache key."""

    def __call__(self, prediction: Prediction, scene: Scene, /) -> Prediction: ...


@dataclass(frozen=True)
class EdgeCut:
    """Brings a prediction to the size of its photo, along the photo's edges."""

    def __call__(self, prediction: Prediction, scene: Scene) -> Prediction:
        picture, instances = scene.decoded.picture, []
        for each in prediction.instances:
            box = scaled_box(each.box, prediction.size, picture.shape)
            instances.append(each.drawn_as(full_size_mask(each.logits, picture[box]), box))
        return replace(prediction, size=picture.shape[:2], instances=tuple(instances))


@dataclass(frozen=True)
class Obey:
    """Makes what is certain hold to the pixel: the photo's transparency, and then the points."""

    def __call__(self, prediction: Prediction, scene: Scene) -> Prediction:
        opaque, points = scene.decoded.opaque, scene.photo.prompts.points(prediction.size)
        if opaque is None and not points:
            return prediction
        mask = prediction.mask if opaque is None else prediction.mask & opaque
        for radius in (max(mask.shape) // 300, 0):
            for point in points:
                if mask[point.y, point.x] != point.is_object:
                    centre, value = (point.x, point.y), (int(point.is_object),)
                    cv2.circle(mask.view(np.uint8), centre, radius, value, cv2.FILLED)
        return prediction.redrawn(mask)


TO_FULL_SIZE: tuple[Stage, ...] = (EdgeCut(), Obey())
