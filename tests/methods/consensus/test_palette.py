import numpy as np
import pytest
from scipy import ndimage

from coseg.methods.consensus.palette import (
    blur_cells,
    count_colours,
    learn_palette,
    look_up,
    palette_indices,
)


def test_a_tiny_object_gets_a_colour_of_its_own():
    image = np.random.default_rng(0).integers(100, 112, (200, 200, 3), np.uint8)
    image[:2, :2] = 240, 20, 20
    palette = learn_palette(image, 64)
    assert np.abs(palette[palette_indices(image, palette)] - image).max() < 4


@pytest.mark.parametrize("seed", range(4))
def test_counting_and_looking_up_match_plain_code(seed):
    rng = np.random.default_rng(seed)
    shape, (height, width) = (*rng.integers(1, 6, 2).tolist(), 7), rng.integers(6, 30, 2)
    indices = rng.integers(0, 7, (height, width), np.uint8)
    counted, (y, x) = rng.random((height, width)) < 0.5, np.indices((height, width))

    counts = np.zeros(shape)
    np.add.at(counts, (y * shape[0] // height, x * shape[1] // width, indices), counted)
    np.testing.assert_array_equal(count_colours(indices, counted, shape), counts)

    table = rng.random(shape, np.float32)
    places = [(y + 0.5) * shape[0] / height - 0.5, (x + 0.5) * shape[1] / width - 0.5, indices]
    expected = ndimage.map_coordinates(table, places, order=1, mode="nearest")
    np.testing.assert_allclose(look_up(indices, table), expected, atol=1e-5)


def test_blurring_is_a_gaussian_mean_of_the_cells_that_exist():
    table = np.random.default_rng(0).random((9, 12, 2), np.float32)
    total, weight = (
        ndimage.gaussian_filter(each, (2, 2, 0), mode="constant", truncate=5)
        for each in (table, np.ones_like(table))
    )
    np.testing.assert_allclose(blur_cells(table, 2.0), total / weight, atol=1e-4)
