"""The method's outline: link the patches, then alternate between transfer and graph cuts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, repeat
from typing import Annotated

import numpy as np
from scipy import sparse

from coseg.core.arrays import Array, Floats, Integers, Mask, Picture
from coseg.core.grids import resize, size_with_area
from coseg.core.prediction import Prediction
from coseg.methods.base import Method, ParallelMap
from coseg.methods.parameters import within
from coseg.methods.shape_transfer.barrier_saliency import barrier_saliency
from coseg.methods.shape_transfer.colours import Colours, fit_colours, fit_group_colours, log_odds
from coseg.methods.shape_transfer.embedding import convex_weights
from coseg.methods.shape_transfer.graph import link
from coseg.methods.shape_transfer.labels import LabelSystem, Sparse
from coseg.methods.shape_transfer.model import Features, Partner, ShapeModel
from coseg.methods.shape_transfer.patches import Patches
from coseg.methods.shape_transfer.transfer import JointTransfer, Transfer, mix_labels, stretch
from coseg.vision.graphcut import contrast_links, cut
from coseg.vision.scores import jaccard
from coseg.vision.sift import dense_sift

# The paper finds that more photos than this add little.
MODEL_PARTNERS = 20
# Low enough for the shading of clothes and sky to count as texture.
SIFT_FLOOR = 0.2


@dataclass(frozen=True, kw_only=True)
class ShapeTransfer(Method[Features, ShapeModel]):
    """Co-segmentation by the transfer of local shapes (Teng et al., BMVC 2016).

    Each patch is a convex mixture of the patches that it matches in the other photos, and its
    labels are drawn towards the same mixture of theirs. It needs no pretrained weights.

    Parameters
    ----------
    alpha
        The weight of the transfer. At 0 nothing is matched.
    lambda_
        How tightly the transferred labels and the masks are tied together.
    rounds
        Of transfer and graph cut.
    patch, stride
        The side of a patch and the distance between patches, in pixels of the working size.
    area
        The working size, in pixels.
    components
        Gaussians in each colour mixture.
    smoothness
        The cost of an outline. Raising it drops specks and thin parts.
    threshold
        The saliency above which a pixel starts as object.
    shared_colour
        The weight of the group's object colours against the photo's own; the group's background
        colours get half of it. The paper has 0.
    sample
        The most photos that are solved jointly. Time grows with its square.
    """

    name = "shape-transfer"
    features_type = Features
    model_type = ShapeModel

    alpha: Annotated[float, within(0, 100)] = 1.0
    lambda_: Annotated[float, within(0.01, 100)] = 0.3
    rounds: Annotated[int, within(0, 100)] = 10
    patch: Annotated[int, within(3, 65)] = 17
    stride: Annotated[int, within(2, 65)] = 5
    area: Annotated[int, within(1000, 500_000)] = 60_000
    components: Annotated[int, within(1, 64)] = 12
    smoothness: Annotated[float, within(0, 1000)] = 20.0
    threshold: Annotated[float, within(0, 0.99)] = 0.3
    shared_colour: Annotated[float, within(0, 1)] = 0.7
    sample: Annotated[int, within(1, 200)] = 30

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("patch", self.patch % 2 == 1, "odd")
        self._require("stride", self.stride <= self.patch, f"at most the patch, {self.patch}")

    @property
    def pixels(self) -> int:
        return self.area

    @property
    def sample_size(self) -> int:
        return self.sample

    @property
    def feature_key(self) -> str:
        return f"shape-transfer-1-area-{self.area}"

    @property
    def model_key(self) -> str:
        return f"{self.feature_key}-stride-{self.stride}"

    def describe(self, picture: Picture) -> Features:
        # Small photos are enlarged, so that a patch is the same share of every photo.
        picture = resize(picture, size_with_area(picture.shape, self.area))
        return Features(picture, np.rint(255 * barrier_saliency(picture)).astype(np.uint8))

    def fit(
        self, sample: Sequence[Features], parallel: ParallelMap
    ) -> tuple[ShapeModel, list[Prediction]]:
        pictures = [photo.picture for photo in sample]
        descriptors = list(parallel(self._descriptors, pictures))
        links = list(parallel(contrast_links, pictures))
        masks = [self._salient(photo) for photo in sample]

        rows: list[Sparse] = []
        transfer: Transfer = partial(parallel, self._patches.of)
        if self.alpha and len(sample) > 1:
            rows = list(parallel(self._link, descriptors, repeat(descriptors), count()))
            system = self.label_system(sparse.vstack(rows))
            transfer = JointTransfer(system, self._patches, parallel)
        for _ in range(self.rounds):
            cut_one = partial(self._cut, fit_group_colours(pictures, masks, self.components))
            masks = list(parallel(cut_one, pictures, links, masks, transfer(masks)))

        labels = np.concatenate(list(parallel(self._patches.of, masks)))
        lent = parallel(mix_labels, rows, repeat(labels)) if rows else repeat(None)
        predictions = list(parallel(self._prediction, sample, masks, lent))
        surest = np.argsort([-each.confidence for each in predictions], kind="stable")
        partners = tuple(Partner(descriptors[i], masks[i]) for i in surest[:MODEL_PARTNERS])
        return ShapeModel(
            partners, fit_group_colours(pictures, masks, self.components)
        ), predictions

    def predict(self, model: ShapeModel, features: Features) -> Prediction:
        picture, mask, lent = features.picture, self._salient(features), None
        if self.alpha:
            rows = self._link(self._descriptors(picture), [p.descriptors for p in model.partners])
            labels = np.concatenate([self._patches.of(p.mask) for p in model.partners])
            lent = mix_labels(rows, labels)

        # With the partners' labels fixed, equation 5 is a weighted mean that needs no solver.
        links, share = contrast_links(picture), self.alpha / (self.alpha + self.lambda_)
        for _ in range(self.rounds):
            soft = self._patches.of(mask).astype(np.float32)
            if lent is not None:
                soft += share * (lent - soft)
            mask, before = self._cut(model.colours, picture, links, mask, soft), mask
            if np.array_equal(mask, before):
                break
        return self._prediction(features, mask, lent)

    def weigh(self, points: Array, pool: Array, neighbours: Integers) -> Floats:
        """The weights of each patch's matches (equation 1), as for `convex_weights`."""
        return convex_weights(points, pool, neighbours)

    def label_system(self, weights: Sparse) -> LabelSystem:
        """The solver for the soft labels (equation 5), given W."""
        return LabelSystem.of(weights, self.alpha, self.lambda_)

    @property
    def _patches(self) -> Patches:
        return Patches(self.patch, self.stride)

    def _salient(self, photo: Features) -> Mask:
        return photo.saliency > 255 * self.threshold

    def _descriptors(self, picture: Picture) -> Array:
        return dense_sift(picture, step=self.stride, floor=SIFT_FLOOR)

    def _link(self, source: Array, partners: Sequence[Array], own: int | None = None) -> Sparse:
        return link(source, partners, own, stride=self.stride, weigh=self.weigh)

    def _cut(
        self, group: Colours, picture: Picture, links: Floats, mask: Mask, soft: Array
    ) -> Mask:
        """Equation 4, under colour mixtures that are fitted to the last mask."""
        preference = self.lambda_ * self._patches.votes(stretch(soft), picture.shape)
        own = fit_colours(picture, mask, self.components)
        preference += log_odds(picture, own, group, self.shared_colour)
        found = cut(preference, links, self.smoothness)
        # Constant labels cost nothing to transfer, so they are a trap rather than an answer.
        return found if found.any() and not found.all() else mask

    def _prediction(self, photo: Features, mask: Mask, lent: Floats | None) -> Prediction:
        """Confidence is the mask's overlap with the partners' shapes, or else with saliency."""
        details = {"saliency_overlap": jaccard(mask, self._salient(photo))}
        if lent is None:
            return Prediction.of(mask, details["saliency_overlap"] * mask.any(), details)
        overlap = jaccard(mask, self._patches.votes(stretch(lent), mask.shape) > 0)
        return Prediction.of(mask, overlap * mask.any(), details | {"transfer_overlap": overlap})
