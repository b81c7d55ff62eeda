"""What is both salient in a photo and common to the group's segments."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from coseg.core.arrays import Floats
from coseg.methods.adaptive.features import Features
from coseg.methods.adaptive.regions import LOCAL, Regions
from coseg.vision.histograms import normalised

UNSEEN = 0.02
"""The share that is spread over all words, so that none is impossible."""
# What the log odds of an atom gain from each source.
APPEARANCE, PLACE, SALIENCY, SEGMENT = 3.0, 0.9, 2.5, 1.0
NEUTRAL_SALIENCY = 0.3


def word_odds(photos: Sequence[Features], regions: Sequence[Regions], trust: Floats) -> Floats:
    """For each bin of `Regions.counts`, the log odds of lying in a segment rather than outside."""
    segments = [np.stack([photo.candidates[0], ~photo.candidates[0]]) for photo in photos]
    odds = []
    for counts in zip(*(each.counts for each in regions), strict=True):
        sides = [segment @ count for segment, count in zip(segments, counts, strict=True)]
        inside, outside = normalised(np.tensordot(trust, sides, 1)) + UNSEEN / counts[0].shape[1]
        odds.append(np.log(inside / outside))
    return np.concatenate(odds)


def cosaliency(photo: Features, regions: Regions, odds: Floats, weights: Floats) -> Floats:
    """The log odds, ``(atoms,)``, that each atom is part of the shared object."""
    gains = [*(APPEARANCE * normalised(weights[LOCAL])), PLACE]
    gain = np.repeat(gains, [count.shape[1] for count in regions.counts])
    common = np.hstack(regions.counts) @ (gain * odds).astype(np.float32) / photo.sizes
    salient = SALIENCY * (photo.saliency - NEUTRAL_SALIENCY) + SEGMENT * (photo.candidates[0] - 0.5)
    return np.asarray(common + salient)


def coverage(photo: Features, log_odds: Floats) -> Floats:
    """Each candidate's intersection over union with the co-salient atoms, ``(candidates,)``."""
    mass = expit(log_odds) * photo.sizes
    shared = photo.candidates @ mass
    return np.asarray(shared / (photo.candidates @ photo.sizes + mass.sum() - shared))
