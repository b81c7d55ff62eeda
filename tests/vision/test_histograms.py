import numpy as np
import pytest

from coseg.vision.histograms import (
    chi_square_similarity,
    colour_bins,
    normalised,
    place_bins,
    tally,
)


@pytest.mark.parametrize("seed", range(4))
def test_similarity_is_one_minus_the_textbook_distance(seed):
    rng = np.random.default_rng(seed)
    first, second = (normalised(rng.poisson(0.7, (count, 30))) for count in (5, 19))
    p, q = first[:, None], second[None]
    distance = ((p - q) ** 2 / np.maximum(p + q, 1e-12)).sum(axis=2) / 2
    np.testing.assert_allclose(chi_square_similarity(first, second), 1 - distance, atol=1e-6)


def test_equal_disjoint_and_empty_histograms():
    rows = normalised(np.array([[3, 1, 0], [0, 0, 2], [0, 0, 0]]))
    np.testing.assert_allclose(chi_square_similarity(rows, rows), np.diag([1, 1, 0]))


def test_places_are_numbered_in_reading_order():
    assert place_bins((2, 4), 2).tolist() == [[0, 0, 1, 1], [2, 2, 3, 3]]


def test_colours_are_counted_by_region():
    picture = np.array([[[0, 0, 0], [255, 255, 255], [127, 128, 0], [0, 0, 0]]], np.uint8)
    bins = colour_bins(picture, (2, 2, 2))
    assert bins.tolist() == [[0, 7, 2, 0]]
    counts = tally(np.array([[0, 1, 1, 0]], np.uint8), bins, (2, 300))
    assert counts[:, :8].tolist() == [[2, 0, 0, 0, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0, 0, 1]]
