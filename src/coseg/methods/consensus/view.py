"""One photo, unpacked for scoring."""

from functools import cached_property

import numpy as np

from coseg.arrays import Floats
from coseg.methods.base import Hint
from coseg.methods.consensus.affinity import transitions, unit
from coseg.methods.consensus.canvas import Canvas
from coseg.methods.consensus.features import MEANING_TEMPERATURE, Features
from coseg.vision.palette import lattice_nearness

LOOK_WEIGHT, COLOUR_WEIGHT = 0.7, 0.6
BIAS = 3.0
"""A constant input that is large enough for the ridge penalty to leave the intercept free."""
LOOK_TEMPERATURE = 0.15
LOOK_SMOOTHING, MEANING_SMOOTHING = 0.35, 0.3
LATTICE_SPREAD = 22.0
COARSE_STEP = 2
FULL_PEAK, MOST_GAIN = 0.8, 2.0


class View:
    """A photo's patches as rows, with the likeness between them, and its hint."""

    def __init__(self, features: Features, hint: Hint | None = None) -> None:
        self.features, self.hint, self.grid = features, hint or Hint(), features.grid
        count, width = features.salience.size, features.meaning.shape[2]
        self.inputs = np.full((count, 2 * width + 1), BIAS, np.float32)
        self.meaning, look = self.inputs[:, :width], self.inputs[:, width:-1]
        self.meaning[:] = features.meaning.reshape(count, width)
        look[:] = features.look.reshape(count, width)
        self.coarse = Canvas(features, COARSE_STEP)

        colour = unit(np.sqrt(self.coarse.histograms.reshape(count, -1)))
        appearance = np.hstack([unit(look - look.mean(axis=0)), colour])
        self.by_look = transitions(appearance, LOOK_TEMPERATURE)
        self.by_meaning = transitions(self.meaning, MEANING_TEMPERATURE)
        look *= LOOK_WEIGHT

    @cached_property
    def keys(self) -> Floats:
        """Unit vectors by which hinted patches are compared: meaning, look and colour together."""
        look = self.inputs[:, self.meaning.shape[1] : -1] / LOOK_WEIGHT
        nearness = unit(lattice_nearness(self.features.palette, LATTICE_SPREAD))
        colour = unit(self.coarse.histograms.reshape(len(look), -1) @ nearness)
        return unit(np.hstack([self.meaning, look, COLOUR_WEIGHT * colour]))

    def tokens_on(self, shares: Floats) -> Floats:
        """The meaning of the patches that a mask covers by half, or else covers the most."""
        tokens: Floats = self.meaning[shares >= min(0.5, shares.max())]
        return tokens

    def scores(self, coefficients: Floats) -> Floats:
        """The group's score of each patch, fitted to this photo: about 1 on the object, 0 off it.

        Like patches share their scores, which keeps an object whole and pulls down the halo around
        it. An object that is unusual for the group scores low all over, so it is raised.
        """
        scores = self.inputs @ coefficients
        scores = scores + LOOK_SMOOTHING * (self.by_look @ scores - scores)
        scores = scores + MEANING_SMOOTHING * (self.by_meaning @ scores - scores)
        peak = np.sort(scores)[-4:][0]
        gain: float = FULL_PEAK / np.clip(peak, FULL_PEAK / MOST_GAIN, FULL_PEAK)
        return scores * gain
