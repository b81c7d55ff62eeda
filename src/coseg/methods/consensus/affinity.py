"""Likeness between tokens."""

from collections.abc import Sequence

import numpy as np

from coseg.core.arrays import Floats


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: Floats = vectors / (lengths[..., None] + np.float32(1e-9))
    return scaled


def best_cosines(vectors: Floats, others: Floats) -> Floats:
    """Each vector's highest cosine with one of `others`."""
    best: Floats = (unit(vectors) @ unit(others).T).max(axis=1)
    return best


def reached_by_others(by_photo: Sequence[Floats] | Floats) -> Floats:
    """The upper quartile of the photos' likenesses, but for the highest, which may be its own."""
    others = np.sort(by_photo, axis=0)[: max(1, len(by_photo) - 1)]
    reached: Floats = np.quantile(others, 0.75, axis=0)
    return reached


def transitions(vectors: Floats, temperature: float) -> Floats:
    """The steps of a random walk that prefers like vectors: ``(n, n)``, each row summing to 1.

    Multiplying by it replaces each value with the mean over its look-alikes.
    """
    scaled = vectors * np.float32(temperature**-0.5)
    weights: Floats = scaled @ scaled.T
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights
