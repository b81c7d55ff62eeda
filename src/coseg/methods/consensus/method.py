"""The outline of the method, and its parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from typing import Annotated, ClassVar, Literal, cast

import numpy as np

from coseg.core.arrays import Floats, Mask, Picture
from coseg.core.grids import coverage, resize, resize_mask
from coseg.core.options import Device, Quality
from coseg.core.prediction import Prediction
from coseg.methods.base import Lesson, Method, ParallelMap
from coseg.methods.consensus.affinity import unit
from coseg.methods.consensus.closer_look import CloserLook
from coseg.methods.consensus.colour_cut import ColourCut
from coseg.methods.consensus.features import Features, describe_photo
from coseg.methods.consensus.group import Group
from coseg.methods.consensus.lessons import PatchLesson, overrules
from coseg.methods.consensus.model import ConsensusModel
from coseg.methods.consensus.presence import (
    LOWEST_TYPICAL,
    agreement,
    confidence,
    typical_agreement,
)
from coseg.methods.consensus.qualities import QUALITIES
from coseg.methods.consensus.regression import prototypes
from coseg.methods.consensus.score import Residual
from coseg.methods.consensus.seeds import first_labels
from coseg.methods.consensus.strays import Regions, RegionTokens
from coseg.methods.consensus.token_selector import TokenSelector
from coseg.methods.consensus.view import Scaling, View
from coseg.methods.parameters import within
from coseg.networks.devices import resolve_device
from coseg.networks.dinov2.layout import PATCH
from coseg.networks.loading import load_dinov2, load_sam
from coseg.networks.weights import DINOV2, SAM, Checkpoint
from coseg.refine.editor import Selector
from coseg.refine.instances import Divider
from coseg.refine.sam_selector import SamSelector
from coseg.refine.second_look import SecondLook
from coseg.refine.stages import TO_FULL_SIZE, Stage
from coseg.refine.whole_object import WholeObject

FEWEST_PATCHES = 64
TAUGHT_ROUNDS = 2
CLOSER_PATCHES, EARLIER_WEIGHT = 0.53, 0.4
"""The crop's share of the photo's patches, and the weight of the first scores beside its own."""

Backbone = Literal["small", "base"]


@dataclass(frozen=True)
class Draft:
    """A photo's mask before it is compared with the others'. `agreement` is 1 if typical."""

    regions: Regions
    scores: Floats
    agreement: float


@dataclass(frozen=True, kw_only=True)
class Consensus(Method[Features, ConsensusModel]):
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
    model_type: ClassVar[type] = ConsensusModel
    takes_prompts: ClassVar[bool] = True
    knows_kinds: ClassVar[bool] = True

    quality: Quality = "balanced"
    device: Device = "auto"
    no_absent: bool = False
    backbone: Backbone = "small"
    patches: Annotated[int, within(FEWEST_PATCHES, 2500)] | None = None
    rounds: Annotated[int, within(1, 20)] = 3
    recurrence: Annotated[float, within(0, 1)] = 0.7
    ridge: Annotated[float, within(1e-5, 1)] = 0.0015
    absent_below: Annotated[float, within(0, 1)] = 0.5

    @property
    def _patches(self) -> int:
        return QUALITIES[self.quality].patches if self.patches is None else self.patches

    @property
    def checkpoints(self) -> list[Checkpoint]:
        """The weights that it needs."""
        return [DINOV2[self.backbone], *([SAM] if QUALITIES[self.quality].side else [])]

    @property
    def pixels(self) -> int:
        return round(self._patches * PATCH**2 * 1.4)

    @property
    def model_key(self) -> str:
        return str(DINOV2[self.backbone])

    @property
    def feature_key(self) -> str:
        return f"{self.model_key} {self._patches} {resolve_device(self.device)}"

    @property
    def stages(self) -> tuple[Stage, ...]:
        (_, side, tiles), device = QUALITIES[self.quality], resolve_device(self.device)
        if side:
            again = [SecondLook(tiles, device)] if tiles else []
            return WholeObject(side, device), *again, *TO_FULL_SIZE
        closer = replace(self, patches=max(FEWEST_PATCHES, round(CLOSER_PATCHES * self._patches)))
        return CloserLook(closer, 0.3), *TO_FULL_SIZE

    @property
    def divider(self) -> Divider | None:
        return Divider(resolve_device(self.device)) if SAM in self.checkpoints else None

    @property
    def selector(self) -> Selector:
        if SAM in self.checkpoints:
            return SamSelector(resolve_device(self.device))
        return TokenSelector(self.describe)

    def prepare(self) -> str:
        device = resolve_device(self.device)
        load_dinov2(DINOV2[self.backbone], device)
        if SAM in self.checkpoints:
            load_sam(SAM, device)
        return "cpu (int8)" if device == "cpu" else f"{device} (float16)"

    def describe(self, picture: Picture) -> Features:
        device = resolve_device(self.device)
        tokens = load_dinov2(DINOV2[self.backbone], device)(picture, self._patches)
        return describe_photo(picture, tokens)

    def fit(
        self, sample: Sequence[Features], parallel: ParallelMap
    ) -> tuple[ConsensusModel, list[Prediction]]:
        views = list(parallel(View, sample, repeat(Scaling())))
        group = Group(views, first_labels(views, self.recurrence, parallel), self.ridge, parallel)
        model = _model_of(group, self.rounds)
        if model.typical_agreement < LOWEST_TYPICAL and len(model.prototypes) > 1:
            model = replace(model, is_shared=False)
            return model, list(parallel(partial(self.predict, model), sample))
        model, drafts = self._with_regions(model, views, parallel)
        return model, list(parallel(partial(self._finish, model), views, drafts))

    def teach(
        self,
        model: ConsensusModel,
        sample: Sequence[Features],
        lessons: Sequence[Lesson[Features]],
        parallel: ParallelMap,
    ) -> ConsensusModel:
        taught = [PatchLesson.of(each, model.scaling) for each in lessons]
        if not (model.is_shared and len(model.prototypes)) or overrules(taught, model.prototypes):
            others = (each for each in sample if all(each is not it.features for it in lessons))
            views = [each.view for each in taught]
            views += parallel(View, others, repeat(model.scaling))
            group = Group(views, [], self.ridge, parallel)
            group.restart_from({index: each.after for index, each in enumerate(taught)})
            return self._with_regions(_model_of(group, TAUGHT_ROUNDS), views, parallel)[0]
        # One by one: what a corrected photo still has wrong must not undo another's lesson.
        for each, lesson in zip(taught, lessons, strict=True):
            sides = each, PatchLesson.of(lesson, model.scaling, mirrored=True)
            keys = np.vstack([side.view.keys for side in sides])
            errors = np.hstack([side.errors(model.score) for side in sides])
            residual = Residual.of(keys, errors, model.scaling.kernel)
            model = replace(model, residuals=(*model.residuals, residual))
        wanted = tuple(each.added[None] for each in taught if each.added.any())
        return replace(model, region_tokens=replace(model.region_tokens, wanted=wanted))

    def predict(self, model: ConsensusModel, features: Features) -> Prediction:
        if model.is_shared:
            view = View(features, model.scaling)
            return self._finish(model, view, self._draft(model, view))
        if self.no_absent:
            return self.fit([features], cast(ParallelMap, map))[1][0]
        return Prediction.of(np.zeros(features.grid, bool), 0)

    def tokens(self, features: Features) -> Floats:
        return features.semantic

    def signature(self, features: Features, mask: Mask | None = None) -> Floats:
        weights = features.salience**2
        if mask is not None and mask.any():
            weights = coverage(mask, features.grid)
        return unit(np.tensordot(weights, features.semantic.astype(np.float32), 2))

    def notice(self, model: ConsensusModel) -> str | None:
        if model.is_shared:
            return None
        if self.no_absent:
            return "has no object that recurs, so each mask is its photo's most prominent object."
        return (
            "has no object that recurs, so its photos are absent. Point at the object with "
            "--include, or keep each photo's most prominent one with --no-absent."
        )

    def learn_regions(self, sample: Sequence[Regions]) -> RegionTokens:
        """What strays are told by."""
        return RegionTokens.of(sample)

    def redraw(self, model: ConsensusModel, crop: Picture, earlier: Floats) -> Mask:
        """The mask of a crop, given a map of its `earlier` scores."""
        view = View(self.describe(crop), model.scaling)
        earlier = resize(earlier, view.grid).ravel()
        scores = model.score.at(view) if model.is_shared else earlier
        scores = scores + EARLIER_WEIGHT * (earlier - scores)
        return self._cut(view, ColourCut(view.features), scores)

    def _with_regions(
        self, model: ConsensusModel, views: Sequence[View], parallel: ParallelMap
    ) -> tuple[ConsensusModel, list[Draft]]:
        drafts = list(parallel(partial(self._draft, model), views))
        regions = self.learn_regions([each.regions for each in drafts])
        return replace(model, region_tokens=regions), drafts

    def _draft(self, model: ConsensusModel, view: View) -> Draft:
        cutter, scores = ColourCut(view.features), view.scores(model.coefficients)
        agrees = agreement(view, scores, model.prototypes) / model.typical_agreement
        if agrees < self.absent_below and not self.no_absent:
            mask = np.zeros(cutter.size, bool)
        else:
            scores = model.score.at(view)
            mask = self._cut(view, cutter, scores)
        return Draft(Regions.of(mask, view), scores, agrees)

    def _cut(self, view: View, cutter: ColourCut, scores: Floats) -> Mask:
        if (mask := cutter.cut(scores)).any():
            return mask
        # The object is taken to be there, so its best patches are better than nothing.
        best = scores >= np.interp(0.8, (0, 1), (scores.min(), scores.max()))
        mask = cutter.cut(best.astype(np.float32))
        if self.no_absent and not mask.any():
            return resize_mask(best.reshape(view.grid), cutter.size)
        return mask

    def _finish(self, model: ConsensusModel, view: View, draft: Draft) -> Prediction:
        mask, details = (
            model.region_tokens.without_strays(draft.regions),
            {"agreement": draft.agreement},
        )
        if not mask.any():
            # However sure this is, a person should glance at it: the confidence stays low.
            return Prediction.of(mask, np.clip(0.5 - draft.agreement, 0, 0.5), details)
        shares = coverage(mask, view.grid).ravel()
        sureness = confidence(view, draft.scores, shares, model.prototypes, model.typical_agreement)
        scores = np.asarray(draft.scores, np.float32).reshape(view.grid)
        return replace(Prediction.of(mask, sureness, details), scores=scores)


def _model_of(group: Group, rounds: int) -> ConsensusModel:
    """The score that a group settles on, and the objects that it then sees."""
    coefficients, views = group.alternate(rounds), group.views
    objects = prototypes(views, group.labels)
    showing = np.flatnonzero(objects.any(axis=1)).tolist()
    agreements = [
        agreement(views[index], views[index].scores(coefficients), objects[showing])
        for index in showing
    ]
    typical = typical_agreement(agreements)
    return ConsensusModel(coefficients, views[0].scaling, objects[showing], typical)
