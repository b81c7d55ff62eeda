"""The decoder on files that cameras and editors wrote."""

import re

import pytest

from coseg.core.errors import UnreadablePhotoError
from coseg.io.decode import decode, upright_size
from tests.io.samples import difference


@pytest.fixture(scope="module")
def corpus(shared):
    pytest.importorskip("pillow_heif")
    return {path.name: path for path in (shared / "formats").glob("*/*")}


def test_every_whole_file_has_its_listed_upright_size(shared, corpus):
    listing = (shared / "formats" / "README.md").read_text()
    rows = re.findall(r"^\| `(?:.*?/)?([^/`]+)` \|.*\| (\d+)x(\d+) \| \S+ \|$", listing, re.M)
    assert len(rows) == len(corpus) - 2
    for name, width, height in rows:
        size = int(height), int(width)
        assert upright_size(corpus[name]) == decode(corpus[name], 10_000).size == size, name
    assert upright_size(corpus["200MP.heic"])[0] * upright_size(corpus["200MP.heic"])[1] > 190e6
    with pytest.raises(UnreadablePhotoError, match="incomplete"):
        decode(corpus["ultrahdr.jpg"])


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        *[(f"Landscape_{tag}.jpg", "Landscape_1.jpg") for tag in (0, 2, 3, 4, 5, 6, 7, 8)],
        *[(f"hopper.{kind}", "hopper.png") for kind in ("Lab.tif", "bmp", "gif", "jpg", "webp")],
        ("hopper_orientation_6.webp", "hopper.png"),
        ("g4_orientation_6.tif", "g4_orientation_1.tif"),
        ("16bit.MM.cropped.tif", "16bit.cropped.tif"),
        ("tiff_strip_cmyk_jpeg.tif", "pil_sample_cmyk.jpg"),
        ("paris_icc_exif_xmp.avif", "paris_exif_xmp_icc.jpg"),
    ],
)
def test_twins_look_alike(corpus, name, twin):
    assert difference(decode(corpus[name], 2500).picture, decode(corpus[twin], 2500).picture) < 5


@pytest.mark.parametrize(
    "name", ["basn0g16.png", "16bit.cropped.tif", "12bit.cropped.tif", "L_12__128x128.heif"]
)
def test_deep_grey_fills_the_range(corpus, name):
    picture = decode(corpus[name]).picture
    assert picture.min() < 10 < picture.mean() < 200 < picture.max()


@pytest.mark.parametrize("name", ["tbbn0g04", "tbwn0g16", "tbrn2c08", "tbbn2c16", "tbbn3p08"])
def test_colour_keys_are_transparent(corpus, name):
    opaque = decode(corpus[f"{name}.png"]).opaque
    assert opaque[16, 16]
    assert not opaque[0, 0]
