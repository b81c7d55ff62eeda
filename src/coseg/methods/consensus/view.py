"""One photo, unpacked for scoring."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coseg.core.arrays import Floats
from coseg.methods.consensus.affinity import transitions, unit
from coseg.methods.consensus.colour_cut import ColourCut
from coseg.methods.consensus.features import SEMANTIC_TEMPERATURE, Features
from coseg.methods.consensus.palette import lattice_nearness

APPEARANCE_TEMPERATURE = 0.15
APPEARANCE_SMOOTHING, SEMANTIC_SMOOTHING = 0.35, 0.3
COARSE_STEP = 2
FULL_PEAK, MOST_GAIN = 0.8, 2.0


@dataclass(frozen=True)
class Scaling:
    """The constants that a model's numbers are relative to. They are saved with it.

    Attributes
    ----------
    bias
        A constant input that is large enough for the ridge penalty to leave the intercept free.
    appearance, colour
        The weights of a patch's appearance token and of its colours, beside its semantic token.
    lattice_spread, kernel
        How far a colour reaches on the lattice, and a prompted patch among the keys.
    """

    bias: float = 3.0
    appearance: float = 0.7
    colour: float = 0.6
    lattice_spread: float = 22.0
    kernel: float = 0.3


class View:
    """A photo's patches as rows, with the likeness between them."""

    def __init__(self, features: Features, scaling: Scaling) -> None:
        self.features, self.scaling = features, scaling
        self.grid, count, width = features.grid, features.salience.size, features.semantic.shape[2]
        self.inputs = np.full((count, 2 * width + 1), scaling.bias, np.float32)
        self.semantic, appearance = self.inputs[:, :width], self.inputs[:, width:-1]
        self.semantic[:] = features.semantic.reshape(count, width)
        appearance[:] = features.appearance.reshape(count, width)
        self.coarse = ColourCut(features, COARSE_STEP)

        colour = unit(np.sqrt(self.coarse.histograms.reshape(count, -1)))
        with_colour = np.hstack([unit(appearance - appearance.mean(axis=0)), colour])
        self.by_appearance = transitions(with_colour, APPEARANCE_TEMPERATURE)
        self.by_semantics = transitions(self.semantic, SEMANTIC_TEMPERATURE)
        appearance *= scaling.appearance

    @cached_property
    def keys(self) -> Floats:
        """Unit vectors by which prompted patches are compared: both tokens, and the colours."""
        appearance = self.inputs[:, self.semantic.shape[1] : -1] / self.scaling.appearance
        nearness = unit(lattice_nearness(self.features.palette, self.scaling.lattice_spread))
        colour = unit(self.coarse.histograms.reshape(len(appearance), -1) @ nearness)
        return unit(np.hstack([self.semantic, appearance, self.scaling.colour * colour]))

    def tokens_on(self, shares: Floats) -> Floats:
        """The tokens of the patches that a mask covers by half, or else covers the most."""
        tokens: Floats = self.semantic[shares >= min(0.5, shares.max())]
        return tokens

    def scores(self, coefficients: Floats) -> Floats:
        """The group's score of each patch, fitted to this photo: about 1 on the object, 0 off it.

        Like patches share their scores, which keeps an object whole and pulls down the halo around
        it. An object that is unusual for the group scores low all over, so it is raised.
        """
        scores = self.inputs @ coefficients
        scores = scores + APPEARANCE_SMOOTHING * (self.by_appearance @ scores - scores)
        scores = scores + SEMANTIC_SMOOTHING * (self.by_semantics @ scores - scores)
        peak = np.sort(scores)[-4:][0]
        gain: float = FULL_PEAK / np.clip(peak, FULL_PEAK / MOST_GAIN, FULL_PEAK)
        return scores * gain
