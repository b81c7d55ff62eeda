"""Visual words: descriptors named by the nearest of a few typical ones."""

import numpy as np

from coseg.core.arrays import Array, Floats, Integers

DESCRIPTORS_PER_WORD = 50
ROUNDS = 6


def learn_words(descriptors: Array, count: int) -> Floats:
    """Up to `count` centres of ``(n, length)`` byte descriptors, by k-means from a fixed seed.

    Centres are whole numbers, which makes `nearest_words` exact, and so the same on any machine.
    """
    order = np.random.default_rng(0).permutation(len(descriptors))
    sample = descriptors[order[: DESCRIPTORS_PER_WORD * count]].astype(np.float32)
    words = sample[:count]
    for _ in range(ROUNDS):
        nearest = nearest_words(sample, words)
        members = (nearest == np.unique(nearest)[:, None]).astype(np.float32)
        words = np.rint(members @ sample / members.sum(axis=1, keepdims=True))
    return words


def nearest_words(descriptors: Array, words: Floats) -> Integers:
    """The index of the word nearest to each of ``(..., length)`` descriptors, as ``(...)``."""
    closeness = descriptors.reshape(-1, words.shape[1]).astype(np.float32) @ words.T
    closeness -= (words**2).sum(axis=1) / 2
    nearest: Integers = closeness.argmax(axis=1).reshape(descriptors.shape[:-1])
    return nearest
