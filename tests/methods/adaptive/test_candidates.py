import tracemalloc

import numpy as np

from coseg.methods.adaptive.candidates import overlaps, propose

ATOMS = np.arange(25).reshape(5, 5).repeat(4, axis=0).repeat(4, axis=1)


def test_each_source_gives_its_region_once():
    fine = np.arange(25)
    coarse = np.where(np.isin(fine, [7, 12]), 1, 0)
    saliency = np.isin(fine, [16, 17]).astype(float)
    windows = np.array([(0, 0, 4, 12)] * 2)
    regions = propose(ATOMS, fine == 3, saliency, np.stack([fine, coarse]), windows)
    found = [np.flatnonzero(region).tolist() for region in regions]
    assert found.pop(1) == [atom for atom in fine if atom != 3]
    assert found == [[3], [16, 17], [7, 12], [0, 1, 2]]


def test_an_empty_segment_is_still_the_first_candidate():
    levels = np.zeros((2, 25), int)
    regions = propose(ATOMS, np.zeros(25, bool), np.zeros(25), levels, np.array([(0, 0, 8, 8)]))
    assert regions.tolist() == [[False] * 25]


def test_memory_does_not_grow_with_the_square_of_a_fine_texture():
    atoms = np.arange(3600).reshape(60, 60)
    levels, nothing = np.tile(atoms.ravel(), (3, 1)), np.zeros(3600)
    tracemalloc.start()
    try:
        propose(atoms, nothing > 0, nothing, levels, np.array([(0, 0, 8, 8)]))
        assert tracemalloc.get_traced_memory()[1] < atoms.size**2
    finally:
        tracemalloc.stop()


def test_overlaps_count_pixels():
    regions = np.array([[1, 1, 0], [0, 1, 1], [0, 0, 0]], bool)
    expected = [[1, 0.3, 0], [0.3, 1, 0], [0, 0, 0]]
    np.testing.assert_allclose(overlaps(regions, np.array([2, 3, 5])), expected)
