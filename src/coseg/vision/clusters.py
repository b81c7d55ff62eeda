"""Sorting unit vectors into kinds."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from coseg.core.arrays import Floats, Integers

MOST_LINKED = 2000
"""Linkage takes the square of the count, so further vectors only join the nearest centre."""
SMALLEST = 0.15
"""A cluster under this share of the largest is made of strangers, and is no kind."""
MOST, APART = 0.6, 0.35


def centres_of(vectors: Floats, distance: float, count: int | None = None) -> Floats:
    """The centre of each kind, the commonest first, by average linkage on the cosine.

    Parameters
    ----------
    distance
        Clusters that are closer than this are one kind.
    count
        Find this many instead, as far as there are distinct vectors.
    """
    vectors = vectors[:: -(-len(vectors) // MOST_LINKED)]
    centres = np.array([vectors[each].mean(axis=0) for each in _clusters(vectors, distance, count)])
    for _ in range(3):
        nearest = nearest_centres(vectors, centres)
        order = np.argsort(-np.bincount(nearest), kind="stable")[: len(set(nearest))]
        centres = np.array([vectors[nearest == each].mean(axis=0) for each in order])
    return centres


def nearest_centres(vectors: Floats, centres: Floats) -> Integers:
    nearest: Integers = (vectors @ centres.T / np.linalg.norm(centres, axis=1)).argmax(axis=1)
    return nearest


def is_mixed(vectors: Floats, distance: float) -> bool:
    """Whether no kind has `MOST` of the vectors, and the kinds are far `APART`.

    One varied class, such as chairs, also falls into clusters, but those still resemble each other.
    """
    clusters = _clusters(vectors, distance)
    if len(clusters) < 2 or len(clusters[0]) > MOST * len(vectors):
        return False
    members = np.concatenate(clusters)
    kinds = np.repeat(range(len(clusters)), list(map(len, clusters)))
    cosines, is_same = vectors[members] @ vectors[members].T, kinds[:, None] == kinds
    within = cosines[is_same & ~np.eye(len(members), dtype=bool)].mean()
    return bool(cosines[~is_same].mean() < APART * within)


def _clusters(vectors: Floats, distance: float, count: int | None = None) -> list[Integers]:
    """The members of each cluster that is a kind, the largest first."""
    if len(vectors) < 2:
        return [np.arange(len(vectors))]
    tree = linkage(vectors, "average", "cosine")

    def cut(height: float) -> list[Integers]:
        labels = fcluster(tree, height, "distance")
        return sorted((np.flatnonzero(labels == k) for k in set(labels)), key=len, reverse=True)

    if count:  # The cut at which the smallest of that many kinds is largest.
        cuts = (cut(height)[:count] for height in np.linspace(1, 0, 41))
        return max(cuts, key=lambda each: (len(each), len(each[-1]), sum(map(len, each))))
    largest, *others = cut(distance)
    return [largest, *(each for each in others if len(each) >= max(2, SMALLEST * len(largest)))]
