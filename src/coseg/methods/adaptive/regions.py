"""The five features of every candidate, as histograms, and the similarities between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from coseg.core.arrays import Array, Floats, Integers
from coseg.methods.adaptive import phog
from coseg.methods.adaptive.features import STEP, Features
from coseg.vision.histograms import (
    chi_square_similarity,
    colour_bins,
    normalised,
    place_bins,
    tally,
)
from coseg.vision.words import learn_words, nearest_words

FEATURES = ("colour", "shape", "SIFT", "self-similarity", "PHOG")
COLOUR, SHAPE, SIFT, SELF_SIMILARITY, PHOG = range(len(FEATURES))
LOCAL = [COLOUR, SIFT, SELF_SIMILARITY]
"""The features that each pixel has. Shape and PHOG belong to a whole region."""

COLOUR_LEVELS = 8
SHAPE_WORDS, SIFT_WORDS, SELF_SIMILARITY_WORDS = 64, 128, 64
PLACES = 12
_LENGTHS = (COLOUR_LEVELS**3, SHAPE_WORDS, SIFT_WORDS, SELF_SIMILARITY_WORDS, phog.LENGTH)
SPANS = [slice(*ends) for ends in pairwise(accumulate(_LENGTHS, initial=0))]
"""Where each feature lies in a row of histograms."""


@dataclass(frozen=True)
class Vocabulary:
    """The group's visual words, each ``(words, length)``."""

    shape: Floats
    sift: Floats
    self_similarity: Floats


@dataclass(frozen=True)
class Regions:
    """One photo in the group's words.

    Attributes
    ----------
    counts : four (atoms, bins) arrays
        The pixels of each atom by the `LOCAL` features, and by their place in the picture.
    inside, outside : (candidates, bins) floats
        The histograms of each candidate, and of the rest of the picture (`LOCAL` ones only).
    """

    counts: tuple[Floats, ...]
    inside: Floats
    outside: Floats


def learn_vocabulary(photos: Sequence[Features]) -> Vocabulary:
    """Cluster the descriptors of the photos."""

    def words(descriptors: list[Array], count: int) -> Floats:
        rows = [each.reshape(-1, each.shape[-1]) for each in descriptors]
        return learn_words(np.vstack(rows), count)

    return Vocabulary(
        words([photo.shape_contexts for photo in photos], SHAPE_WORDS),
        words([photo.sift for photo in photos], SIFT_WORDS),
        words([photo.self_similarity for photo in photos], SELF_SIMILARITY_WORDS),
    )


def encode(photo: Features, vocabulary: Vocabulary) -> Regions:
    """Count the words of every atom and candidate."""
    size, atoms = photo.atoms.shape, len(photo.saliency)
    sift = nearest_words(photo.sift, vocabulary.sift)
    self_similarity = nearest_words(photo.self_similarity, vocabulary.self_similarity)
    counts = tuple(
        tally(photo.atoms, bins, (atoms, length))
        for bins, length in (
            (colour_bins(photo.picture, (COLOUR_LEVELS,) * 3), COLOUR_LEVELS**3),
            (_at_every_pixel(sift, size), SIFT_WORDS),
            (_at_every_pixel(self_similarity, size), SELF_SIMILARITY_WORDS),
            (place_bins(size, PLACES), PLACES**2),
        )
    )

    inside, outside = np.zeros((2, len(photo.candidates), SPANS[-1].stop), np.float32)
    for feature, count in zip(LOCAL, counts, strict=False):
        within = photo.candidates @ count
        inside[:, SPANS[feature]] = normalised(within)
        outside[:, SPANS[feature]] = normalised(count.sum(axis=0) - within)
    shape = nearest_words(photo.shape_contexts, vocabulary.shape)
    shape_counts = tally(np.indices(shape.shape)[0], shape, (len(shape), SHAPE_WORDS))
    shape_counts[~photo.candidates.any(axis=1)] = 0
    inside[:, SPANS[SHAPE]] = normalised(shape_counts)
    inside[:, SPANS[PHOG]] = photo.phog
    return Regions(counts, inside, outside)


def similarities(first: Floats, second: Floats) -> Floats:
    """One minus chi-square between two sets of histograms, as ``(first, second, 5)``."""
    planes = [chi_square_similarity(first[:, span], second[:, span]) for span in SPANS]
    return np.stack(planes, axis=2)


def _at_every_pixel(words: Integers, size: tuple[int, ...]) -> Integers:
    rows, columns = (
        np.minimum((np.arange(side) + STEP // 2) // STEP, count - 1)
        for side, count in zip(size, words.shape, strict=True)
    )
    return np.asarray(words[rows][:, columns])
