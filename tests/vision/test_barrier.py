import numpy as np
import pytest
from scipy import ndimage
from skimage.morphology import reconstruction

from coseg.core.grids import frame
from coseg.methods.shape_transfer.barrier_saliency import barrier_saliency, reconstruct
from coseg.vision.barrier import barrier_distance
from coseg.vision.scores import jaccard

CROSS = ndimage.generate_binary_structure(2, 1)


def exact_barrier(channel):
    """For each range of levels, flood from the frame."""
    frame = np.pad(np.zeros(np.subtract(channel.shape, 2), bool), 1, constant_values=True)
    least = np.full(channel.shape, 256)
    for low in np.unique(channel):
        for high in np.unique(channel[channel >= low]):
            allowed = (channel >= low) & (channel <= high)
            reached = ndimage.binary_propagation(frame & allowed, CROSS, allowed)
            least[reached] = np.minimum(least[reached], high - low)
    return least


@pytest.mark.parametrize("seed", range(5))
def test_scans_bound_the_exact_barrier_closely(seed):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).random((24, 30)), 2)
    channel = (20 * (smooth - smooth.min()) / np.ptp(smooth)).astype(np.uint8)
    excess = barrier_distance(channel, frame(channel.shape)) - exact_barrier(channel)
    assert excess.min() == 0
    assert excess.mean() < 0.3


def test_a_wall_hides_what_it_encloses():
    channel = np.full((9, 9), 50, np.uint8)
    channel[2:7, 2:7] = 200
    channel[3:6, 3:6] = 50
    distance = barrier_distance(channel, frame(channel.shape))
    np.testing.assert_array_equal(distance, np.pad(np.full((5, 5), 150), 2))


@pytest.mark.parametrize("seed", range(5))
def test_reconstruction_is_scikit_images(seed):
    rng = np.random.default_rng(seed)
    ceiling = rng.integers(0, 256, (20, 25), np.uint8)
    marker = ceiling * (rng.random(ceiling.shape) < 0.02)
    expected = reconstruction(marker, ceiling, footprint=CROSS)
    np.testing.assert_array_equal(reconstruct(marker, ceiling), expected)


def test_an_object_is_salient_and_a_speck_and_the_horizon_are_not():
    picture = np.random.default_rng(0).integers(80, 100, (200, 300, 3), np.uint8)
    picture[:70, :, 2] += 100
    truth = np.zeros((200, 300), bool)
    truth[50:150, 120:200] = True
    picture[truth] = picture[100:106, 60:66] = (220, 60, 40)
    saliency = barrier_saliency(picture)
    assert (saliency.min(), saliency.max()) == (0, 1)
    assert jaccard(saliency > 0.5, truth) > 0.97
    assert saliency[103, 63] < 0.1


@pytest.mark.parametrize("size", [(1, 1), (1, 40), (40, 1), (2, 2), (30, 30)])
def test_nothing_in_a_flat_picture_is_salient(size):
    saliency = barrier_saliency(np.full((*size, 3), 77, np.uint8))
    np.testing.assert_array_equal(saliency, np.zeros(size))
