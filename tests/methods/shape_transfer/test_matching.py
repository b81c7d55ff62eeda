import numpy as np
import pytest
from scipy import ndimage

from coseg.methods.shape_transfer.matching import EDGES, _leaf_costs, match
from coseg.vision.sift import dense_sift

STEP = 5


@pytest.fixture(scope="module")
def scene():
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(400, 500)), 3)
    return np.repeat(
        (128 + 30 * noise / noise.std()).clip(0, 255).astype(np.uint8)[..., None], 3, 2
    )


def shifts(source, target):
    """In pixels, from each descriptor of one picture to its match in the other."""
    grids = [dense_sift(picture, step=STEP) for picture in (source, target)]
    found = np.unravel_index(match(*grids, STEP), grids[1].shape[:2])
    return STEP * np.moveaxis(found - np.indices(grids[0].shape[:2]), 0, -1)


@pytest.mark.parametrize("shift", [(0, 0), (20, -35), (-40, 60), (7, -13)])
def test_a_known_shift_is_found_to_the_nearest_step(scene, shift):
    down, right = shift
    found = shifts(scene[100:300, 100:400], scene[100 - down :, 100 - right :][:200, :300])
    visible = found[10:-10, 14:-14]
    errors = np.abs(visible - shift).max(axis=2)
    assert np.median(errors) <= STEP / 2
    assert errors.max() < STEP


def test_two_halves_move_apart(scene):
    target = np.hstack([scene[70:270, 100:250], scene[130:330, 250:400]])
    found = shifts(scene[100:300, 100:400], target)[8:-8]
    assert np.all(found[:, 2:28] == (30, 0))
    assert np.all(found[:, 32:-2] == (-30, 0))


def test_a_part_smaller_than_a_leaf_follows_its_own_shift(scene):
    source = scene[:200, :300]
    target = source.copy()
    target[60:100, 95:135] = source[50:90, 80:120]
    assert np.all(shifts(source, target)[12:16, 18:22] == (10, 15))


def test_the_sizes_may_differ(scene):
    assert np.all(shifts(scene[100:220, 150:350], scene[50:350, 140:360])[2:-2, 2:-2] == (50, 10))


def test_flat_pictures_stay_in_place():
    flat = np.zeros((100, 150, 3), np.uint8)
    assert not shifts(flat, flat).any()


@pytest.mark.parametrize("sizes", [((1, 1), (1, 1)), ((1, 90), (70, 1)), ((9, 9), (2, 3))])
def test_every_match_lies_in_the_target(sizes):
    rng = np.random.default_rng(0)
    source, target = (rng.integers(0, 256, (*size, 128), np.uint8) for size in sizes)
    found = match(source, target, STEP)
    assert found.shape == sizes[0]
    assert 0 <= found.min() <= found.max() < np.prod(sizes[1])


def test_leaf_costs_are_capped_distances():
    rng = np.random.default_rng(0)
    source, target = (rng.integers(0, 256, (*size, 128), np.uint8) for size in [(9, 8), (6, 11)])
    expected = np.ones((4, 4, 6, 11))
    for row, column, y, x in np.ndindex(5, 4, 6, 11):
        there = y + 2 * row - 4, x + 2 * column - 4
        distance = np.inf
        if 0 <= there[0] < 6 and 0 <= there[1] < 11:
            distance = np.abs(source[2 * row, 2 * column].astype(int) - target[there]).sum()
        expected[8 * row // 9, column, y, x] += min(distance, 11_000)
    np.testing.assert_array_equal(_leaf_costs(source, target, 11_000), expected)


def test_the_pyramid_joins_parents_and_neighbours():
    def joined(node):
        return set(EDGES[(node == EDGES).any(axis=1)].ravel()) - {node}

    assert len(EDGES) == 20 + 4 + 24
    assert joined(0) == {1, 2, 3, 4}
    assert joined(2) == {0, 1, 4, 7, 8, 11, 12}
    assert joined(10) == {1, 6, 9, 11, 14}
