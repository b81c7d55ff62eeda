"""The outline of the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Annotated

import numpy as np

from coseg.core.arrays import Floats, Mask, Picture
from coseg.core.prediction import Prediction
from coseg.methods.adaptive.complexity import simple_to_complex
from coseg.methods.adaptive.cosaliency import cosaliency, coverage, word_odds
from coseg.methods.adaptive.features import PIXELS, Features, describe
from coseg.methods.adaptive.learning import learn_weights, relative
from coseg.methods.adaptive.model import AdaptiveModel, Exemplars, margins
from coseg.methods.adaptive.outline import refine
from coseg.methods.adaptive.path import shortest_path
from coseg.methods.adaptive.regions import FEATURES, Regions, encode, learn_vocabulary, similarities
from coseg.methods.base import Method, ParallelMap
from coseg.methods.parameters import within
from coseg.vision.histograms import normalised

COVERAGE = 0.35
"""The weight, in a node's score, of covering what is co-salient beside matching the exemplars."""


@dataclass(frozen=True)
class Layer:
    """One photo in the graph: its atoms' co-saliency, and its candidates' costs and confidences."""

    photo: Features
    cosaliency: Floats
    costs: Floats
    confidences: Floats


@dataclass(frozen=True, kw_only=True)
class Adaptive(Method[Features, AdaptiveModel]):
    """Learn from the simplest photos which features the object keeps, then find it in all.

    Meng et al., "Feature adaptive co-segmentation by complexity awareness", IEEE Transactions on
    Image Processing 22(12), 2013.

    Parameters
    ----------
    simple_images
        The paper's m: how many of the simplest photos the weights are learned from.
    sparsity
        The paper's gamma. Raising it drops the weakest features.
    ridge
        Raising it shares the weight among features that agree; 0 is the paper's setting.
    confident
        The path keeps a simple photo's segment if its confidence is at least this.
    alpha
        The weight of a region's own score against its similarity to its neighbours on the path.
    """

    name = "adaptive"
    features_type = Features
    model_type = AdaptiveModel

    simple_images: Annotated[int, within(2)] = 10
    sparsity: Annotated[float, within(0)] = 0.01
    ridge: Annotated[float, within(0)] = 10.0
    confident: Annotated[float, within(0)] = 0.9
    alpha: Annotated[float, within(0)] = 5.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("alpha", self.alpha > 0, "above 0")

    @property
    def pixels(self) -> int:
        return PIXELS

    @property
    def sample_size(self) -> int:
        return max(super().sample_size, self.simple_images)

    @property
    def feature_key(self) -> str:
        return "adaptive-2"

    def describe(self, picture: Picture) -> Features:
        return describe(picture)

    def fit(
        self, sample: Sequence[Features], parallel: ParallelMap
    ) -> tuple[AdaptiveModel, list[Prediction]]:
        order = self.rank(sample)
        photos = [sample[index] for index in order]
        segmented = [rank for rank, photo in enumerate(photos) if photo.candidates[0].any()]
        simple = segmented[: self.simple_images] or [0]

        vocabulary = learn_vocabulary(photos)
        regions = list(parallel(encode, photos, repeat(vocabulary)))
        exemplars = Exemplars.of([regions[rank] for rank in simple])
        matches = list(parallel(self.match, repeat(exemplars), regions))
        alike = np.stack([match[0] for match in matches])
        leads = np.stack([margins(photos[rank], matches[rank]) for rank in simple])
        weights, confidences = self.learn(exemplars, alike[simple], leads)

        witnesses = _witnesses(len(photos), simple, confidences)
        # Squared, as in the objective, where a confidence scales a residual.
        trust = relative((alike @ weights * witnesses).sum(axis=1)) ** 2
        odds = word_odds(photos, regions, trust)
        model = AdaptiveModel(vocabulary, exemplars, weights, confidences, odds)

        layers = list(parallel(self.layer, repeat(model), photos, regions, matches, witnesses))
        details = [{"complexity_rank": rank + 1.0} for rank in range(len(photos))]
        for rank, confidence in zip(simple, confidences, strict=True):
            details[rank]["segment_confidence"] = float(confidence)
            if confidence >= self.confident and segmented:
                layers[rank].costs[1:] = np.inf
        histograms = [each.inside for each in regions]
        pairs = parallel(similarities, histograms[:-1], histograms[1:])
        path = shortest_path([each.costs for each in layers], [1 - s @ weights for s in pairs])

        predictions = list(parallel(self._prediction, layers, path, details))
        return model, [predictions[rank] for rank in np.argsort(order)]

    def predict(self, model: AdaptiveModel, features: Features) -> Prediction:
        """Find the shortest path from the exemplars, through this photo, back to them."""
        regions = encode(features, model.vocabulary)
        witnesses = normalised(model.confidences)
        match = self.match(model.exemplars, regions)
        layer = self.layer(model, features, regions, match, witnesses)
        edge = 1 - similarities(regions.inside, model.exemplars.inside) @ model.weights @ witnesses
        return self._prediction(layer, int(np.argmin(layer.costs + 2 * edge)), {})

    def learned(self, model: AdaptiveModel) -> dict[str, dict[str, float]]:
        return {"Feature weights": dict(zip(FEATURES, model.weights.tolist(), strict=True))}

    def rank(self, sample: Sequence[Features]) -> list[int]:
        """The photos' indices from simple to complex, which is also the order of the layers."""
        counts = np.array([photo.region_count for photo in sample])
        focuses = np.array([photo.window_focus for photo in sample])
        return [int(index) for index in simple_to_complex(counts, focuses)]

    def match(self, exemplars: Exemplars, regions: Regions) -> Floats:
        """How well each candidate matches each exemplar: ``(candidates, exemplars, 5)``."""
        return exemplars.match(regions)

    def learn(self, exemplars: Exemplars, alike: Floats, leads: Floats) -> tuple[Floats, Floats]:
        """The weights and confidences of Algorithm 1, from the exemplars' matches and margins."""
        return learn_weights(alike, leads, sparsity=self.sparsity, ridge=self.ridge)

    def layer(
        self,
        model: AdaptiveModel,
        photo: Features,
        regions: Regions,
        match: Floats,
        witnesses: Floats,
    ) -> Layer:
        """Score the candidates by `match` with the exemplars, each of which counts `witnesses`."""
        log_odds = cosaliency(photo, regions, model.odds, model.weights)
        covered = coverage(photo, log_odds)
        costs = self.alpha * (1 - match @ model.weights @ witnesses - COVERAGE * covered)
        costs[~photo.candidates.any(axis=1)] = np.inf if len(costs) > 1 else 0
        return Layer(photo, log_odds, costs, covered)

    def mask(self, layer: Layer, choice: int) -> Mask:
        """The mask for the candidate that the path chose."""
        return refine(layer.photo, layer.photo.candidates[choice], layer.cosaliency)

    def _prediction(self, layer: Layer, choice: int, details: dict[str, float]) -> Prediction:
        return Prediction.of(self.mask(layer, choice), layer.confidences[choice], details)


def _witnesses(photos: int, simple: list[int], confidences: Floats) -> Floats:
    """How much each exemplar counts for each photo. A simple photo is no witness for itself."""
    shares = np.tile(confidences, (photos, 1))
    shares[simple, range(len(simple))] = 0
    return normalised(shares)
