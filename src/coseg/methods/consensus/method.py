"""The outline of the method, and its parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal, get_args

import numpy as np

from coseg.arrays import Floats, Picture
from coseg.backbone.devices import require_torch, resolve_device
from coseg.backbone.layout import PATCH
from coseg.backbone.loading import load_dinov2, load_sam, open_weights
from coseg.backbone.weights import DINOV2, SAM, Checkpoint
from coseg.methods.base import Hint, Method, ParallelMap, Segment
from coseg.methods.consensus.canvas import Canvas
from coseg.methods.consensus.features import Features, describe_photo
from coseg.methods.consensus.group import Group
from coseg.methods.consensus.hints import Known, from_points
from coseg.methods.consensus.presence import agreement, confidence, typical_agreement
from coseg.methods.consensus.regression import prototypes
from coseg.methods.consensus.second_opinion import outline_evidence
from coseg.methods.consensus.seeds import first_labels
from coseg.methods.consensus.view import View
from coseg.options import Device, Quality
from coseg.vision.resize import coverage, resize_mask

PATCHES = {"fast": 384, "balanced": 720, "best": 1300}
REVISION = 1
"""Of `Features`: cached ones of another revision are not used."""

Backbone = Literal["small", "base"]


@dataclass(frozen=True)
class Model:
    """The group's linear score, its objects' mean tokens, and how well those usually agree."""

    coefficients: Floats
    prototypes: Floats
    typical_agreement: float


@dataclass(frozen=True, kw_only=True)
class Consensus(Method[Features, Model]):
    """Co-segmentation on self-supervised DINOv2 features, with no labels and no training.

    Parameters
    ----------
    quality, device, no_absent
        As in `coseg.segment`.
    backbone
        ``"base"`` takes three times as long as ``"small"``, and tells classes apart better.
    patches
        How many patches describe a photo, instead of the quality's number. More help small objects.
    rounds
        How often the score is learned. More trim halos, but let the object drift.
    recurrence
        How well a salient patch must match the other photos at first, as a share of the typical
        match. Try 0.6 if parts of the object are lost, 0.8 if other things are kept.
    ridge
        The penalty on the score's coefficients. Raising it makes the score less particular.
    absent_below
        The object is absent from a photo that agrees less than this share of the typical photo.
    """

    name: ClassVar[str] = "consensus"
    features_type: ClassVar[type] = Features
    model_type: ClassVar[type] = Model
    takes_hints: ClassVar[bool] = True

    quality: Quality = "balanced"
    device: Device = "auto"
    no_absent: bool = False
    backbone: Backbone = "small"
    patches: int | None = None
    rounds: int = 3
    recurrence: float = 0.7
    ridge: float = 0.0015
    absent_below: float = 0.5

    def __post_init__(self) -> None:
        for option, kind in (("quality", Quality), ("device", Device), ("backbone", Backbone)):
            choices = get_args(kind)
            self._require(option, getattr(self, option) in choices, f"one of {', '.join(choices)}")
        self._require("patches", 64 <= self._patches <= 2500, "from 64 to 2500")
        self._require("rounds", 1 <= self.rounds <= 20, "from 1 to 20")
        self._require("recurrence", 0 <= self.recurrence <= 1, "from 0 to 1")
        self._require("ridge", 1e-5 <= self.ridge <= 1, "from 0.00001 to 1")
        self._require("absent_below", 0 <= self.absent_below <= 1, "from 0 to 1")

    @property
    def _patches(self) -> int:
        return PATCHES[self.quality] if self.patches is None else self.patches

    @property
    def checkpoints(self) -> list[Checkpoint]:
        """The weights that it needs."""
        return [DINOV2[self.backbone], *([SAM] if self.quality == "best" else [])]

    @property
    def pixels(self) -> int:
        return round(self._patches * PATCH**2 * 1.4)

    @property
    def model_key(self) -> str:
        return str(DINOV2[self.backbone])

    @property
    def feature_key(self) -> str:
        networks = " ".join(map(str, self.checkpoints))
        return f"{networks} {self._patches} {resolve_device(self.device)} {REVISION}"

    def prepare(self) -> str:
        if self.quality == "best":
            require_torch("The best quality")
        device = resolve_device(self.device)
        for checkpoint in self.checkpoints:
            open_weights(checkpoint.locate())
        return "cpu (int8)" if device == "cpu" else f"{device} (float16)"

    def describe(self, picture: Picture) -> Features:
        device = resolve_device(self.device)
        tokens = load_dinov2(DINOV2[self.backbone], device)(picture, self._patches)
        encoding = load_sam(SAM, device).encode(picture) if self.quality == "best" else ()
        return describe_photo(picture, tokens, encoding)

    def fit(
        self, sample: Sequence[Features], hints: Sequence[Hint | None], parallel: ParallelMap
    ) -> tuple[Model, list[Segment]]:
        views = list(parallel(View, sample, hints))
        group = Group(views, first_labels(views, self.recurrence, parallel), self.ridge, parallel)
        coefficients = group.alternate(self.rounds)
        if group.obey_points(coefficients):
            coefficients = group.alternate(2)

        objects = prototypes(views, group.labels)
        showing = np.flatnonzero(objects.any(axis=1))
        agreements = [
            agreement(views[index], views[index].scores(coefficients), objects[showing])
            for index in showing
        ]
        model = Model(coefficients, objects[showing], typical_agreement(agreements))
        known = map(group.known.get, range(len(views)))
        return model, list(parallel(partial(self._segment, model), views, known))

    def apply(self, model: Model, features: Features, hint: Hint | None = None) -> Segment:
        return self._segment(model, View(features, hint), None)

    def _segment(self, model: Model, view: View, known: Known | None) -> Segment:
        hint = view.hint or Hint()
        if hint.mask is not None:
            return Segment(hint.mask, 1.0)
        scores = view.scores(model.coefficients)
        agrees = agreement(view, scores, model.prototypes)
        details = {"agreement": agrees / model.typical_agreement}
        if details["agreement"] < self.absent_below and not (self.no_absent or hint.include):
            # However sure this is, a person should glance at it: the confidence stays low.
            sureness = 1 - max(0, details["agreement"]) / max(self.absent_below, 1e-6)
            return Segment(np.zeros(view.grid, bool), sureness / 2, details)

        scores = known.scores(scores) if known else scores
        if pointed := from_points(view, scores):
            scores = pointed.scores(scores)
        canvas = Canvas(view.features)
        mask = canvas.cut(scores, hint)
        if not mask.any() and not hint.exclude:
            # The object is taken to be there, so its best patches are better than nothing.
            best = scores >= np.interp(0.8, (0, 1), (scores.min(), scores.max()))
            mask = canvas.cut(best.astype(np.float32), hint)
            if self.no_absent and not mask.any():
                mask = resize_mask(best.reshape(view.grid), canvas.size)
        elif encoding := view.features.encoding:
            outline = partial(load_sam(SAM, resolve_device(self.device)).outline, encoding)
            mask = canvas.cut(scores, hint, outline_evidence(mask, outline))
        return Segment(mask, confidence(scores, coverage(mask, view.grid).ravel(), agrees), details)
