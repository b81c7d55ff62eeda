import cv2
import numpy as np
import pytest
from hypothesis import given

from coseg.refine.matte import matte
from tests.exports.runs import noise_masks, ring_and_island, seeded
from tests.io.samples import scene

RED, GREEN = (210, 50, 40), (20, 200, 60)


def composite(mask, blur):
    alpha = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), blur)
    picture = alpha[..., None] * np.float32(RED) + (1 - alpha[..., None]) * np.float32(GREEN)
    return picture.round().astype(np.uint8), alpha


@pytest.mark.parametrize(
    ("size", "blur"), [((600, 800), 1), ((2100, 2800), 0.7), ((2100, 2800), 3)]
)
def test_alpha_follows_the_photo_and_leaves_no_halo(size, blur):
    truth = ring_and_island(*size)
    picture, true_alpha = composite(truth, blur)
    mask = np.roll(truth, 1, axis=0)
    colours, alpha = matte(picture, mask)

    assert np.abs(alpha / 255 - true_alpha).sum() < 0.3 * np.abs(mask - true_alpha).sum()
    soft = (alpha > 0) & (alpha < 255)
    halo, untreated = ((each[soft, 1] - float(RED[1])).mean() for each in (colours, picture))
    assert abs(halo) < 0.1 * untreated
    assert np.array_equal(colours[alpha == 255], picture[alpha == 255])
    assert not colours[alpha == 0].any()


@pytest.mark.parametrize("thickness", [2, 5])
def test_thin_parts_and_gaps_survive_where_the_photo_shows_no_edge(thickness):
    mask = np.zeros((1000, 1000), bool)
    mask[300:700, 100:500] = True
    mask[500 : 500 + thickness] ^= True
    _, alpha = matte(np.full((1000, 1000, 3), 90, np.uint8), mask)
    assert alpha[500 : 500 + thickness, 800].max() == 255
    assert alpha[500 : 500 + thickness, 300].min() == 0
    assert (alpha[310:490, 110:490] == 255).all()
    assert not alpha[:290].any()


@seeded
@given(noise_masks)
def test_any_mask_keeps_its_opaque_pixels(mask):
    picture = scene(*mask.shape)
    colours, alpha = matte(picture, mask)
    assert (alpha[mask] == 255).any()
    assert np.array_equal(colours[alpha == 255], picture[alpha == 255])


def test_the_band_widens_for_a_blurred_edge():
    mask = np.zeros((1000, 1000), bool)
    mask[:, :500] = True
    widths = []
    for blur in (0.7, 8):
        alpha = matte(composite(mask, blur)[0], mask)[1][500]
        widths.append(((alpha > 0) & (alpha < 255)).sum())
    assert widths[0] <= 4
    assert widths[1] >= 18  # Unwidened, the whole band has 6 pixels.


def test_dark_on_dark_keeps_the_outline_of_the_mask_and_not_the_blocks_of_the_noise():
    mask = np.zeros((1000, 1000), bool)
    mask[:, :500] = True
    blocks = np.random.default_rng(0).integers(0, 4, (125, 125, 3), np.uint8)
    picture = blocks.repeat(8, 0).repeat(8, 1) + composite(mask, 12)[0] // 20
    alpha = matte(picture, mask)[1]
    assert (alpha[:, :498].min(), alpha[:, 502:].max()) == (255, 0)
    assert np.ptp(alpha[:, 495:505].sum(axis=1)) < 64
