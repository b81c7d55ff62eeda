"""The outline of the method, and its parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, ClassVar, Literal

import numpy as np

from coseg.arrays import Floats, Mask, Picture
from coseg.backbone.devices import require_torch, resolve_device
from coseg.backbone.layout import PATCH
from coseg.backbone.loading import load_dinov2, load_sam, open_weights
from coseg.backbone.weights import DINOV2, SAM, Checkpoint
from coseg.methods.base import Hint, Method, ParallelMap, Segment
from coseg.methods.consensus.canvas import Canvas
from coseg.methods.consensus.closer_look import CloserLook
from coseg.methods.consensus.correction import Score
from coseg.methods.consensus.features import Features, describe_photo
from coseg.methods.consensus.group import Group
from coseg.methods.consensus.hints import Known, with_points
from coseg.methods.consensus.holes import without_false_holes
from coseg.methods.consensus.look_alikes import Livery
from coseg.methods.consensus.model import Model
from coseg.methods.consensus.presence import agreement, confidence, typical_agreement
from coseg.methods.consensus.regions import Regions
from coseg.methods.consensus.regression import prototypes
from coseg.methods.consensus.second_opinion import outline_evidence
from coseg.methods.consensus.seeds import first_labels
from coseg.methods.consensus.strays import Things
from coseg.methods.consensus.thin_parts import with_thin_parts
from coseg.methods.consensus.view import View
from coseg.methods.parameters import Range
from coseg.options import Device, Quality
from coseg.vision.resize import coverage, resize, resize_mask

PATCHES = {"fast": 384, "balanced": 720, "best": 1300}
CLOSER_BELOW = {"fast": 0.3, "balanced": 0.35, "best": 0.15}
"""A closer look pays if its crop is under this share of the photo. SAM leaves it less to gain."""
FEWEST_PATCHES = 64
CLOSER_PATCHES, EARLIER_WEIGHT = 0.53, 0.4
"""The crop's share of the photo's patches, and the weight of the first scores beside its own."""

Backbone = Literal["small", "base"]


@dataclass(frozen=True)
class Draft:
    """A photo's mask before it is compared with the others'. `agreement` is 1 if typical."""

    mask: Mask
    regions: Regions
    scores: Floats
    agreement: float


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
    patches: Annotated[int | None, Range(FEWEST_PATCHES, 2500)] = None
    rounds: Annotated[int, Range(1, 20)] = 3
    recurrence: Annotated[float, Range(0, 1)] = 0.7
    ridge: Annotated[float, Range(1e-5, 1)] = 0.0015
    absent_below: Annotated[float, Range(0, 1)] = 0.5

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
        return f"{networks} {self._patches} {resolve_device(self.device)}"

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
        score = group.obey_hints(coefficients) if any(hints) else Score(coefficients)

        objects = prototypes(views, group.labels)
        showing = np.flatnonzero(objects.any(axis=1))
        agreements = [
            agreement(views[index], views[index].scores(score.coefficients), objects[showing])
            for index in showing
        ]
        model = Model(
            score.coefficients, objects[showing], typical_agreement(agreements), score.corrections
        )
        known = map(group.known.get, range(len(views)))
        drafts = list(parallel(partial(self._draft, model), views, known))
        regions = [draft.regions for draft in drafts]
        model = replace(model, livery=Livery.of(regions), things=Things.of(regions))
        return model, list(parallel(partial(self._finish, model), views, drafts))

    def apply(self, model: Model, features: Features, hint: Hint | None = None) -> Segment:
        view = View(features, hint)
        return self._finish(model, view, self._draft(model, view, None))

    def _draft(self, model: Model, view: View, known: Known | None) -> Draft:
        hint, canvas = view.hint, Canvas(view.features)
        scores = view.scores(model.coefficients)
        agrees = agreement(view, scores, model.prototypes) / model.typical_agreement
        if hint.mask is not None:
            mask = included = resize_mask(hint.mask, canvas.size)
        elif agrees < self.absent_below and not (self.no_absent or hint.include):
            mask = included = np.zeros(canvas.size, bool)
        else:
            scores = model.score.at(view)
            scores = known.scores(scores) if known else scores
            scores = with_points(view, scores)
            mask, included = self._cut(view, canvas, scores), canvas.discs(hint.include)
        return Draft(mask, Regions.of(mask, view, included), scores, agrees)

    def _cut(self, view: View, canvas: Canvas, scores: Floats) -> Mask:
        mask = canvas.cut(scores, view.hint)
        if not mask.any():
            if view.hint.exclude:
                return mask
            # The object is taken to be there, so its best patches are better than nothing.
            best = scores >= np.interp(0.8, (0, 1), (scores.min(), scores.max()))
            mask = canvas.cut(best.astype(np.float32), view.hint)
            if self.no_absent and not mask.any():
                return resize_mask(best.reshape(view.grid), canvas.size)
            return mask
        if encoding := view.features.encoding:
            outline = partial(load_sam(SAM, resolve_device(self.device)).outline, encoding)
            mask = canvas.cut(scores, view.hint, outline_evidence(mask, outline))
        mask = without_false_holes(mask, view, scores, canvas.discs(view.hint.exclude))
        return with_thin_parts(mask, view, canvas)

    def _finish(self, model: Model, view: View, draft: Draft) -> Segment:
        if view.hint.mask is not None:
            return Segment(view.hint.mask, 1.0)
        details = {"agreement": draft.agreement}
        if not draft.mask.any():
            # However sure this is, a person should glance at it: the confidence stays low.
            return Segment(draft.mask, float(np.clip(0.5 - draft.agreement, 0, 0.5)), details)
        kept = model.livery.without_look_alikes(model.things.without_strays(draft.regions))
        mask = draft.mask & kept.pixels()
        shares = coverage(mask, view.grid).ravel()
        sureness = confidence(view, draft.scores, shares, model.prototypes, model.typical_agreement)
        return Segment(mask, sureness, details, self._closer_look(model, view, mask, draft.scores))

    def _closer_look(
        self, model: Model, view: View, mask: Mask, scores: Floats
    ) -> CloserLook | None:
        closer = replace(self, patches=max(FEWEST_PATCHES, round(CLOSER_PATCHES * self._patches)))
        redraw = partial(closer._redraw, model.score)
        grid = np.asarray(scores, np.float32).reshape(view.grid)
        look = CloserLook(mask, grid, view.hint, redraw, closer.pixels)
        return look if look.share < CLOSER_BELOW[self.quality] else None

    def _redraw(self, score: Score, crop: Picture, hint: Hint, earlier: Floats) -> Mask:
        view = View(self.describe(crop), hint)
        scores = score.at(view)
        scores += EARLIER_WEIGHT * (resize(earlier, view.grid).ravel() - scores)
        return self._cut(view, Canvas(view.features), with_points(view, scores))
