"""Variants of the adaptive method that exist only to be compared with it."""

import dataclasses

import numpy as np

from coseg.methods.adaptive import Adaptive
from coseg.methods.adaptive.learning import learn_weights
from coseg.methods.adaptive.regions import FEATURES, similarities


class SaliencyCutAlone(Adaptive):
    """Each photo's initial segment, whatever the path chose."""

    def mask(self, layer, choice):
        return layer.photo.candidates[0][layer.photo.atoms]


@dataclasses.dataclass(frozen=True, kw_only=True)
class FixedWeights(Adaptive):
    """The weights are given, and equal by default. Only the confidences are learned."""

    weights: tuple[float, ...] = (1 / len(FEATURES),) * len(FEATURES)

    def learn(self, exemplars, alike, leads):
        weights = np.array(self.weights)
        combined = (alike @ weights)[..., None]
        return weights, learn_weights(combined, combined, sparsity=0, ridge=0)[1]


class PrintedObjective(Adaptive):
    """Equation 23: the similarity of two segments should be 1. Weights are still not negative."""

    def learn(self, exemplars, alike, leads):
        plain = similarities(exemplars.inside, exemplars.inside)
        return learn_weights(plain, plain, sparsity=self.sparsity, ridge=0)


class PlainSimilarity(Adaptive):
    """Candidates are matched with the exemplars without regard to the backgrounds."""

    def match(self, exemplars, regions):
        return similarities(regions.inside, exemplars.inside)


class SaliencyOnly(Adaptive):
    """Co-saliency without the group's words."""

    def layer(self, model, *arguments):
        return super().layer(dataclasses.replace(model, odds=0 * model.odds), *arguments)


class Unrefined(Adaptive):
    """The region on the path is the mask."""

    def mask(self, layer, choice):
        return layer.photo.candidates[choice][layer.photo.atoms]


class Unranked(Adaptive):
    """The photos stay in order of their content's hash, so the simple ones are arbitrary."""

    def rank(self, sample):
        return list(range(len(sample)))
