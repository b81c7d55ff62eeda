import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, PngImagePlugin
from skimage.color import rgb2lab

from coseg.core.errors import UnreadablePhotoError
from coseg.core.grids import resize, size_with_area
from coseg.io.decode import decode, upright_size
from coseg.io.identity import digest
from coseg.io.masks import read_mask
from coseg.io.orientation import to_stored
from tests.io.samples import (
    difference,
    encoded,
    png_chunk,
    png_header,
    save,
    scene,
    stored,
    swapped_profile,
)

SCENE = scene()
RAMP = np.tile(np.arange(256), (4, 1))
MASK = SCENE[..., 0] > 128


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif"])
def test_every_orientation_comes_out_upright(tmp_path, suffix, orientation):
    if suffix in ("tif", "avif") and orientation in (0, 9):
        orientation = 1  # These encoders take no invalid tag.
    path = save(tmp_path / f"a.{suffix}", SCENE, orientation)
    with Image.open(path) as image:
        for source in (path, image):
            assert upright_size(source) == decode(source).size == (48, 64)
            assert difference(decode(source).picture, SCENE) < 6


@pytest.mark.parametrize("orientation", range(1, 9))
def test_to_stored_turns_as_a_camera_does(orientation):
    assert np.array_equal(to_stored(SCENE, orientation), stored(SCENE, orientation))


def test_an_orientation_behind_the_pixels_of_a_png_counts(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    png = encoded(stored(SCENE, 6), "PNG")
    path = tmp_path / "a.png"
    path.write_bytes(png[:-12] + png_chunk(b"eXIf", exif.tobytes()[6:]) + png[-12:])
    assert upright_size(path) == (48, 64)
    assert np.array_equal(decode(path).picture, SCENE)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_broken_metadata_is_ignored(tmp_path, format):
    broken = {"exif": b"Exif\0\0not a TIFF header", "icc_profile": b"not a profile"}
    (tmp_path / "a").write_bytes(encoded(Image.fromarray(SCENE), format, **broken))
    assert difference(decode(tmp_path / "a").picture, SCENE) < 6


def test_a_path_an_image_and_an_array_agree(tmp_path):
    path = save(tmp_path / "a.png", SCENE, 6)
    with Image.open(path) as image:
        pictures = [decode(source, 500).picture for source in (path, image, SCENE)]
        assert image.size == (48, 64)
        assert digest(image) == digest(SCENE) != digest(SCENE[::-1])
    assert all(np.array_equal(picture, pictures[0]) for picture in pictures)
    assert digest(path) == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("orientation", [1, 3, 6])
@pytest.mark.parametrize("size", [(801, 1203), (807, 1207), (800, 1200)])
def test_a_draft_matches_a_full_decode(tmp_path, size, orientation):
    path = save(tmp_path / "a.jpg", scene(*size), orientation, quality=95)
    photo = decode(path, 5000)
    assert photo.size == size
    assert photo.picture.flags.c_contiguous
    assert difference(photo.picture, resize(decode(path).picture, size_with_area(size, 5000))) < 1.5


@pytest.mark.parametrize("size", [(1, 1), (1, 3), (3, 1), (1, 9000), (9000, 2)])
@pytest.mark.parametrize("orientation", [1, 6])
def test_tiny_photos_and_strips(tmp_path, size, orientation):
    photo = decode(save(tmp_path / "a.jpg", scene(*size), orientation), 1000)
    assert photo.size == size
    assert photo.picture.shape == (*(size if max(size) < 9 else size_with_area(size, 1000)), 3)


@pytest.mark.parametrize(
    "values",
    [
        (RAMP * 257).astype(np.uint16),
        (RAMP * 16).astype(np.uint16),
        (RAMP * 2 + 300).astype(">u2"),
        (RAMP / 255).astype(np.float32),
        (RAMP * 1e4 - 3e5).astype(np.float32),
        RAMP.astype(np.int32),
    ],
)
def test_deep_grey_is_scaled_not_clipped(tmp_path, values):
    Image.fromarray(values).save(tmp_path / "a.tif")
    for source in (values, tmp_path / "a.tif"):
        assert np.array_equal(decode(source).picture, np.dstack([RAMP] * 3))


def test_arrays_of_other_types_keep_their_tones():
    dim = SCENE // 8 + 40
    for array in (dim / 255, dim.astype(float), dim.astype(int), np.asfortranarray(dim)):
        assert np.array_equal(decode(array).picture, dim)
    assert decode(np.array([[np.nan, np.inf, 0.0, 1.0]])).picture[0, :, 0].tolist() == [0, 255] * 2


@pytest.mark.parametrize("shape", [(5,), (0, 4, 3), (3, 8, 8), (2, 4, 4, 3)])
def test_arrays_that_are_no_picture_are_refused(shape):
    with pytest.raises(UnreadablePhotoError, match=r"shape|no pixels"):
        decode(np.zeros(shape, np.uint8))


def test_colour_spaces_become_srgb(tmp_path):
    lab = rgb2lab(SCENE, illuminant="D65") * (2.55, 1, 1) + (0, 128, 128)
    Image.merge("LAB", Image.fromarray(lab.round().astype(np.uint8)).split()).save(
        tmp_path / "l.tif"
    )
    Image.fromarray(SCENE).convert("CMYK").save(tmp_path / "c.jpg", quality=95)
    save(tmp_path / "p.png", SCENE[..., ::-1], icc_profile=swapped_profile())
    for name, tolerance in [("l.tif", 6), ("c.jpg", 2), ("p.png", 0.5)]:
        assert difference(decode(tmp_path / name).picture, SCENE) < tolerance
        assert difference(decode(tmp_path / name, 768).picture, resize(SCENE, (24, 32))) < 6


def test_an_srgb_profile_changes_nothing(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert np.array_equal(decode(save(tmp_path / "a.png", SCENE, icc_profile=srgb)).picture, SCENE)


def test_what_hides_under_transparency_is_not_seen(tmp_path):
    photo = decode(save(tmp_path / "a.png", np.dstack([SCENE, MASK * np.uint8(255)]), 8))
    assert np.array_equal(photo.opaque, MASK)
    assert np.array_equal(photo.picture, np.where(MASK[..., None], SCENE, 128))
    assert decode(np.dstack([SCENE, MASK | np.uint8(255)])).opaque is None


def test_threads_may_share_a_lazy_image(tmp_path):
    path = save(tmp_path / "a.png", scene(600, 800), 6, icc_profile=swapped_profile())
    with Image.open(path) as image, ThreadPoolExecutor(4) as pool:
        pictures = [photo.picture for photo in pool.map(decode, [image, image, path, path] * 2)]
    assert all(np.array_equal(picture, pictures[0]) for picture in pictures)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"plain text", "not in a supported format"),
        (encoded(Image.fromarray(SCENE), "EPS"), "not in a supported format"),
        (png_header(16_000, 16_000), "more than 250 megapixels"),
        (png_header(10**6, 10**6), "more than 250 megapixels"),
    ],
    ids=range(5),
)
@pytest.mark.parametrize("read", [decode, upright_size, read_mask])
def test_refusals_give_the_cause_without_the_name(tmp_path, read, content, cause):
    (tmp_path / "holiday.jpg").write_bytes(content)
    with pytest.raises(UnreadablePhotoError, match=cause) as refusal:
        read(tmp_path / "holiday.jpg")
    assert "holiday" not in str(refusal.value)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF"])
def test_a_truncated_file_is_refused(tmp_path, format):
    whole = encoded(Image.fromarray(scene(200, 300)), format)
    (tmp_path / "a").write_bytes(whole[: len(whole) * 2 // 3])
    with pytest.raises(UnreadablePhotoError, match="damaged"):
        decode(tmp_path / "a", 1000)


@pytest.mark.parametrize("read", [decode, digest])
def test_what_is_no_file_is_refused(tmp_path, read):
    with pytest.raises(UnreadablePhotoError, match="cannot be read"):
        read(tmp_path / "missing.jpg")
    with pytest.raises(UnreadablePhotoError, match="not a file"):
        read(tmp_path)


def test_250_megapixels_are_within_the_limit(tmp_path):
    (tmp_path / "a.png").write_bytes(png_header(12_500, 20_000))
    assert upright_size(tmp_path / "a.png") == (12_500, 20_000)


def test_heic_without_the_extra_names_it(tmp_path):
    (tmp_path / "a.heic").write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")
    script = (
        "import sys, pathlib; sys.modules['pillow_heif'] = None;"
        "from coseg.io.decode import decode; decode(pathlib.Path(sys.argv[1]))"
    )
    command = [sys.executable, "-c", script, os.fspath(tmp_path / "a.heic")]
    assert "[heif] extra" in subprocess.run(command, capture_output=True, text=True).stderr


def test_a_png_with_a_long_history_of_edits_is_read(tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", "<rdf:li/>" * 300_000, zip=True)
    Image.new("RGB", (8, 6)).save(tmp_path / "a.png", pnginfo=text)
    assert decode(tmp_path / "a.png").size == (6, 8)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_colour_that_fills_part_of_16_bits_keeps_its_tones(tmp_path, suffix, bits):
    deep = SCENE.astype(np.uint16) << (bits - 8)
    cv2.imwrite(file := tmp_path / f"a.{suffix}", deep[..., ::-1])
    for source in (file, deep):
        assert np.array_equal(decode(source).picture, SCENE)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("kind", "white"), [("<f4", 1), (">f4", 255), ("<f8", 1), ("<u2", 4080)])
def test_deep_colour_tiffs_are_upright(tmp_path, kind, white, orientation):
    values = (np.asarray(stored(SCENE, orientation)) * (white / 255)).astype(kind)
    tifffile.imwrite(
        tmp_path / "a.tif", values, photometric="rgb", extratags=[(274, "H", 1, orientation)]
    )
    assert upright_size(tmp_path / "a.tif") == SCENE.shape[:2]
    assert np.array_equal(decode(tmp_path / "a.tif").picture, SCENE)


def test_float_colour_keeps_its_alpha_and_is_not_dimmed_by_highlights(tmp_path):
    values = np.dstack([SCENE / 255, MASK]).astype(np.float32)
    values[..., :3][SCENE == 255] = 9
    tifffile.imwrite(tmp_path / "a.tif", values, photometric="rgb")
    assert np.array_equal(decode(tmp_path / "a.tif").picture, np.where(MASK[..., None], SCENE, 128))


@pytest.mark.parametrize("kind", ["f4", "u2"])
def test_deep_channels_that_are_stored_apart_are_not_scrambled(tmp_path, kind):
    planes = np.moveaxis(SCENE, -1, 0).astype(kind)
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", planarconfig="separate")
    with pytest.raises(UnreadablePhotoError, match="save it interleaved"):
        decode(tmp_path / "a.tif")
