import numpy as np
import pytest
from scipy import ndimage

from coseg.vision.sift import dense_sift


def grey_picture(grey):
    return np.repeat(np.asarray(grey, np.uint8)[..., None], 3, axis=2)


@pytest.fixture
def texture():
    return np.random.default_rng(0).integers(0, 128, (40, 50))


def test_a_descriptor_follows_its_definition(texture):
    down, across = (ndimage.sobel(texture.astype(float), axis) for axis in (0, 1))
    direction = np.arctan2(down, across) * 4 / np.pi
    y, x = np.indices(texture.shape)
    bins = np.zeros((4, 4, 8))
    for i, j, k in np.ndindex(bins.shape):
        distances = (
            (y - 20) / 4 - (i - 1.5),
            (x - 25) / 4 - (j - 1.5),
            (direction - k + 4) % 8 - 4,
        )
        shares = np.prod(np.maximum(0, 1 - np.abs(distances)), axis=0)
        bins[i, j, k] = np.sum(shares * np.hypot(down, across))
    capped = np.minimum(bins.ravel() / np.linalg.norm(bins), 0.2)
    found = dense_sift(grey_picture(texture))[20, 25]
    np.testing.assert_allclose(found, 512 * capped / np.linalg.norm(capped), atol=0.51)


def test_a_step_takes_every_nth_descriptor(texture):
    picture = grey_picture(texture)
    np.testing.assert_array_equal(dense_sift(picture, step=3), dense_sift(picture)[::3, ::3])


def test_gain_and_offset_do_not_matter(texture):
    brighter = dense_sift(grey_picture(2 * texture + 1))
    np.testing.assert_allclose(brighter, dense_sift(grey_picture(texture)), atol=1)


def test_faint_noise_is_not_stretched_into_texture(texture):
    assert np.linalg.norm(dense_sift(grey_picture(texture % 2)), axis=2).max() < 128


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (9, 1), (20, 20)])
def test_a_flat_picture_of_any_size_gives_zeros(size):
    np.testing.assert_array_equal(
        dense_sift(grey_picture(np.full(size, 9))), np.zeros((*size, 128))
    )
