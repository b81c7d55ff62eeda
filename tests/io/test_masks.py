import cv2
import numpy as np
import pytest
from PIL import Image

from coseg.core.errors import UnreadablePhotoError
from coseg.io.masks import may_be_inverted, read_mask
from coseg.vision.scores import jaccard
from tests.exports.runs import MASK as RING
from tests.exports.runs import photograph
from tests.io.samples import encoded, save, scene

SCENE = scene()
MASK = SCENE[..., 0] > 128


def labelled(indices, palette):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(palette)
    return image


VOC_PALETTE = [0, 0, 0, 128, 0, 0, 64, 0, 0] + [0] * 756 + [224, 224, 192]
WHITE = MASK * np.uint8(255)


@pytest.mark.parametrize(
    ("image", "format"),
    [
        (Image.fromarray(MASK), "PNG"),
        (Image.fromarray(MASK.view(np.uint8)), "PNG"),
        (Image.fromarray((MASK * (1 + np.arange(64) % 5)).astype(np.uint8)), "PNG"),
        (Image.fromarray(WHITE), "PNG"),
        (Image.fromarray(WHITE), "JPEG"),
        (Image.fromarray(WHITE).convert("RGB"), "JPEG"),
        (Image.fromarray(WHITE).convert("RGBA"), "PNG"),
        (Image.fromarray(np.dstack([WHITE * 0, WHITE * 0, WHITE // 2])), "PNG"),
        (Image.fromarray(np.dstack([SCENE, WHITE])), "PNG"),
        (Image.fromarray(MASK * np.uint16(65535)), "PNG"),
        (Image.fromarray(MASK * np.uint16(1)), "PNG"),
        (Image.fromarray(np.where(MASK, 0.9, 0.2).astype(np.float32)), "TIFF"),
        (labelled(~MASK, [255, 255, 255, 0, 0, 0]), "PNG"),
        (labelled(np.where(MASK, 1 + np.arange(64) % 2, 255 * np.eye(48, 64)), VOC_PALETTE), "PNG"),
    ],
)
def test_masks_of_every_kind(tmp_path, image, format):
    (tmp_path / "mask").write_bytes(encoded(image, format))
    assert np.array_equal(read_mask(tmp_path / "mask"), MASK)


def test_masks_as_arrays_turned_empty_and_full(tmp_path):
    for source in (MASK, MASK * 1, MASK * 1.0, WHITE, save(tmp_path / "a.png", WHITE, 6)):
        assert read_mask(source).dtype == bool
        assert np.array_equal(read_mask(source), MASK)
    assert not read_mask(WHITE * 0).any()
    assert not read_mask(np.full((4, 4, 4), (9, 9, 9, 0), np.uint8)).any()
    assert read_mask(WHITE | 255).all()


def painted(ink, backdrop, erased=None):
    rgba = np.where(RING[..., None], (*ink, 255), (*backdrop, 255)).astype(np.uint8)
    if erased is not None:
        rgba[erased & ~RING, 3] = 0
    return Image.fromarray(rgba)


BORDER = np.pad(np.zeros((116, 156), bool), 2, constant_values=True)
SPOT, MOST = np.tri(120, 160, -100, bool), np.tri(120, 160, 120, bool)
BLACK, PAPER, RED = (0, 0, 0), (255, 255, 255), (255, 0, 0)


@pytest.mark.parametrize("erased", [None, SPOT, BORDER], ids=["whole", "spot", "border"])
@pytest.mark.parametrize(
    ("ink", "backdrop"), [(PAPER, BLACK), ((1, 1, 1), BLACK), ((0, 0, 90), BLACK), (RED, PAPER)]
)
def test_what_is_erased_is_background_and_the_rest_still_counts(ink, backdrop, erased):
    assert np.array_equal(read_mask(painted(ink, backdrop, erased)), RING)


@pytest.mark.parametrize("erased", [SPOT, BORDER], ids=["spot", "border"])
def test_a_mask_from_a_soft_brush_is_no_cut_out(erased):
    soft = cv2.GaussianBlur(RING * np.uint8(255), (0, 0), 3)
    rgba = np.dstack([soft] * 3 + [~erased * np.uint8(255)])
    assert np.array_equal(read_mask(rgba), (soft > 127) & ~erased)


def test_masks_that_are_mostly_erased():
    assert np.array_equal(read_mask(painted(PAPER, BLACK, MOST)), RING)
    for ink in (PAPER, BLACK, RED):
        assert np.array_equal(read_mask(painted(ink, BLACK, ~RING)), RING)
    assert not read_mask(painted(BLACK, BLACK, SPOT)).any()


@pytest.mark.parametrize("palette", [[68, 1, 84, 253, 231, 36], [255, 255, 255, 255, 0, 0]])
def test_a_palette_may_have_any_background(palette):
    assert np.array_equal(read_mask(labelled(RING, palette)), RING)


def test_labels_in_16_bit_colour(tmp_path):
    cv2.imwrite(tmp_path / "a.png", np.dstack([RING] * 3).astype(np.uint16))
    assert np.array_equal(read_mask(tmp_path / "a.png"), RING)


@pytest.mark.parametrize("backdrop", [BLACK, PAPER, (0, 255, 0)])
def test_a_cut_out_on_a_plain_colour(tmp_path, backdrop):
    picture = np.where(RING[..., None], photograph(RING), backdrop).astype(np.uint8)
    assert (
        jaccard(read_mask(save(tmp_path / "a.jpg", picture, quality=90, subsampling=0)), RING)
        > 0.97
    )


def test_a_photo_is_no_mask():
    with pytest.raises(UnreadablePhotoError, match="looks like a photo"):
        read_mask(SCENE)


def test_only_white_all_around_is_in_doubt():
    clear = Image.fromarray(np.dstack([~RING * np.uint8(255)] * 2))
    sources = [painted(BLACK, PAPER), painted(PAPER, BLACK), painted(PAPER, PAPER), clear, ~RING]
    doubts = [may_be_inverted(source, read_mask(source)) for source in sources]
    assert doubts == [True, False, False, False, False]


def test_masks_as_people_make_them(shared):
    folder = shared / "cases" / "example-masks"
    clean = read_mask(folder / "clean.png")
    in_doubt = []
    for file in folder.glob("*.png"):
        if may_be_inverted(file, mask := read_mask(file)):
            in_doubt.append(file.name)
        else:
            assert np.array_equal(mask, clean), file.name
    assert in_doubt == ["black-on-white.png"]
    assert jaccard(read_mask(folder / "cutout-on-white.jpg"), clean) > 0.995
