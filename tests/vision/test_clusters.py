import numpy as np
import pytest

from coseg.vision.clusters import centres_of, is_mixed, nearest_centres


def vectors_of(sizes, seed=0, shared=0.0):
    """Noisy copies of one axis for each kind, and of an axis that all share."""
    kinds = np.repeat(range(len(sizes)), sizes)
    vectors = np.eye(64)[kinds] + np.random.default_rng(seed).normal(0, 0.05, (len(kinds), 64))
    vectors[:, -1] += shared
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), kinds


@pytest.mark.parametrize("count", [None, 3])
@pytest.mark.parametrize("seed", range(5))
def test_kinds_are_found_the_commonest_first_and_strangers_are_none(seed, count):
    vectors, kinds = vectors_of([20, 12, 6, 1, 1], seed)
    centres = centres_of(vectors, 0.55, count)
    assert len(centres) == 3
    assert np.array_equal(nearest_centres(vectors, centres)[:38], kinds[:38])


@pytest.mark.parametrize("size", [1, 2, 5000])
def test_any_number_of_like_vectors_is_one_kind(size):
    assert len(centres_of(vectors_of([size])[0], 0.55)) == 1


@pytest.mark.parametrize(
    ("sizes", "shared", "expected"),
    [
        ([8, 8, 8], 0, True),
        ([2, 2], 0, True),
        ([20, 3, 2], 0, False),
        ([1] * 5, 0, False),
        ([8, 8, 8], 0.85, False),
    ],
    ids=["three kinds", "two pairs", "strangers", "unrelated", "one varied class"],
)
def test_what_counts_as_mixed(sizes, shared, expected):
    assert is_mixed(vectors_of(sizes, shared=shared)[0], 0.55) == expected
