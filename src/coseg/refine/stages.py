"""What a stage is, and the stages that end every method."""

from dataclasses import dataclass, replace
from typing import Protocol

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
class KeepOpaque:
    """Takes the photo's transparent pixels out of the mask."""

    def __call__(self, prediction: Prediction, scene: Scene) -> Prediction:
        opaque = scene.decoded.opaque
        return prediction if opaque is None else prediction.redrawn(prediction.mask & opaque)


TO_FULL_SIZE: tuple[Stage, ...] = (EdgeCut(), KeepOpaque())
