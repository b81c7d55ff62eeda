import re

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from coseg.core.errors import CosegError
from coseg.exports import export
from coseg.io.decode import decode
from coseg.store.documents import encode_document
from coseg.store.results_file import INDEX
from tests.exports.runs import MASK, files, finished_run, photograph, pixels
from tests.io.samples import difference, save, swapped_profile

PICTURE = photograph(MASK)


@pytest.mark.parametrize("webp", [False, True])
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
def test_a_cutout_is_upright_with_its_pixels_profile_and_camera_but_no_place(tmp_path, name, webp):
    exif = Image.Exif()
    exif[Base.Make] = "Acme"
    exif[IFD.Exif] = {Base.FocalLength: 35.0, Base.MakerNote: b"Atlantis"}
    exif[IFD.GPSInfo] = {GPS.GPSMapDatum: "Atlantis"}
    source = save(tmp_path / "photos" / name, PICTURE, 6, exif, icc_profile=swapped_profile())
    assert b"Atlantis" in source.read_bytes()
    (file,) = export(
        finished_run(tmp_path, {name: MASK}), tmp_path / "x", to="cutout", webp=webp
    ).files

    assert file.name == ("a.webp" if webp else "a.png")
    assert b"Atlantis" not in file.read_bytes()
    with Image.open(file) as image:
        cutout, kept = np.asarray(image), image.getexif()
        assert image.info["icc_profile"] == swapped_profile()
    assert (kept[Base.Make], kept[Base.Orientation]) == ("Acme", 1)
    assert kept.get_ifd(IFD.Exif) == {Base.FocalLength: 35.0}
    assert IFD.GPSInfo not in kept
    opaque = cutout[..., 3] == 255
    assert ((cutout[..., 3] > 127) == MASK).mean() > 0.995
    assert opaque.sum() > 0.8 * MASK.sum()
    assert np.array_equal(decode(file).picture[opaque], decode(source).picture[opaque])


def test_alpha_is_the_cutout_s_and_absence_is_exactly_empty(tmp_path):
    run = finished_run(tmp_path, {"a.jpg": MASK, "a.png": MASK & False})
    export(run, tmp_path / "c", to="cutout")
    export(run, tmp_path / "a", to="alpha")
    assert (
        files(tmp_path / "a") == files(tmp_path / "c") == {"a.jpg.png", "a.png.png", "index.html"}
    )
    assert np.array_equal(
        pixels(tmp_path / "a/a.jpg.png"), pixels(tmp_path / "c/a.jpg.png")[..., 3]
    )
    assert not pixels(tmp_path / "a/a.png.png").any()
    assert not pixels(tmp_path / "c/a.png.png").any()


def test_a_crop_has_an_even_margin_even_at_the_frame(tmp_path):
    run = finished_run(tmp_path, {"a.png": MASK, "none.png": MASK & False})
    export(run, tmp_path / "x", to="cutout", crop=True, margin=20)
    with Image.open(tmp_path / "x/a.png") as image:
        assert image.getbbox() == (20, 20, image.width - 20, image.height - 20)
        assert image.size == pytest.approx((151 + 40, 109 + 40), abs=2)
    assert pixels(tmp_path / "x/none.png").shape == (*MASK.shape, 4)


@pytest.mark.parametrize("profile", [None, swapped_profile()], ids=["plain", "profiled"])
def test_a_solid_background_has_the_colour_asked_for(tmp_path, profile):
    source = save(tmp_path / "photos/a.png", PICTURE, icc_profile=profile)
    export(
        finished_run(tmp_path, {"a.png": MASK}), tmp_path / "x", to="cutout", background="#ff8000"
    )
    expected = np.where(MASK[..., None], decode(source).picture, (255, 128, 0))
    assert pixels(tmp_path / "x/a.png").shape == expected.shape
    assert difference(decode(tmp_path / "x/a.png").picture, expected) < 1


@pytest.mark.parametrize("mode", ["L", "P", "CMYK", "RGBA"])
def test_other_modes(tmp_path, mode):
    image = Image.fromarray(PICTURE).convert(mode)
    if mode == "RGBA":
        image.putalpha(200)
    (tmp_path / "photos").mkdir()
    image.save(tmp_path / "photos/a.tif")
    export(finished_run(tmp_path, {"a.tif": MASK}), tmp_path / "x", to="cutout")
    assert np.array_equal(
        pixels(tmp_path / "x/a.png")[95, 130], image.convert("RGBA").getpixel((130, 95))
    )


def test_webp_refuses_a_photo_that_it_cannot_hold(tmp_path):
    run = finished_run(tmp_path, {"long.png": np.ones((1, 16_384), bool)})
    with pytest.raises(CosegError, match=r"too few for long\.png"):
        export(run, tmp_path / "x", to="cutout", webp=True)


def test_every_file_of_the_corpus(tmp_path, shared):
    pytest.importorskip("pillow_heif")
    (tmp_path / "photos").mkdir()
    masks = {}
    for path in (shared / "formats").glob("*/*"):
        if path.stat().st_size < 100_000 and path.name not in ("ultrahdr.jpg", "200MP.heic"):
            (tmp_path / "photos" / path.name).write_bytes(path.read_bytes())
            masks[path.name] = np.tri(*decode(path).size, dtype=bool)
    exported = export(finished_run(tmp_path, masks), tmp_path / "x", to="cutout")
    assert len(masks) > 55
    for mask, file in zip(masks.values(), exported.files, strict=True):
        assert decode(file).size == mask.shape


@pytest.mark.parametrize(("orientation", "expected"), [(1, (300, 150)), (6, (150, 300))])
def test_the_resolution_is_kept(tmp_path, orientation, expected):
    save(tmp_path / "photos/a.jpg", PICTURE, orientation, dpi=(300, 150))
    run = finished_run(tmp_path, {"a.jpg": MASK})
    with Image.open(export(run, tmp_path / "x", to="cutout").files[0]) as image:
        assert image.info["dpi"] == pytest.approx(expected, abs=0.1)
    with Image.open(export(run, tmp_path / "x", to="cutout", webp=True).files[0]) as image:
        assert (image.getexif()[282], image.getexif()[283]) == expected


@pytest.mark.parametrize(
    ("size", "margin", "canvas", "box"),
    [
        (100, "10%", (100, 100), (10, 30, 90, 70)),
        ("400x100", "10%", (400, 100), (120, 10, 280, 90)),
        ((60, 200), 10, (60, 200), (10, 90, 50, 110)),
        ("200", 0, (200, 200), (0, 50, 200, 150)),
    ],
)
def test_products_of_any_size_and_place_are_centred_alike(tmp_path, size, margin, canvas, box):
    small, large = np.zeros((2, 300, 400), bool)
    small[5:25, 350:390] = large[100:280, :360] = True
    run = finished_run(tmp_path, {"s.png": small, "l.png": large, "none.png": small & False})
    exported = export(run, tmp_path / "x", to="cutout", size=size, margin=margin)
    for file, expected in zip(exported.files, (box, box, None), strict=True):
        with Image.open(file) as image:
            assert (image.size, image.getbbox()) == (canvas, expected)


def test_a_percentage_around_a_crop_is_of_the_longer_side(tmp_path):
    mask = np.zeros_like(MASK)
    mask[10:30, 20:120] = True
    image = finished_run(tmp_path, {"a.png": mask})[0].cutout(crop=True, margin="12.4%")
    assert (image.size, image.getbbox()) == ((124, 44), (12, 12, 112, 32))


def test_resizing_does_not_darken_the_edge(tmp_path):
    cutout = np.asarray(finished_run(tmp_path, {"a.png": MASK})[0].cutout(size=70))
    assert cutout[cutout[..., 3] > 30, 0].min() > 170


@pytest.mark.parametrize(("background", "corner"), [(None, (255,) * 3), ("#808080", (128,) * 3)])
def test_a_jpeg_is_srgb_on_a_solid_colour(tmp_path, background, corner):
    exif = Image.Exif()
    exif[Base.ImageDescription] = "Too long for a JPEG. " * 4000
    source = save(tmp_path / "photos/a.png", PICTURE, 1, exif, icc_profile=swapped_profile())
    run = finished_run(tmp_path, {"a.png": MASK})
    (file,) = export(run, tmp_path / "x", to="cutout", jpeg=True, background=background).files
    with Image.open(file) as image:
        assert (file.name, image.format, image.mode) == ("a.jpg", "JPEG", "RGB")
        assert "sRGB".encode("utf-16-be") in image.info["icc_profile"]
        assert image.getpixel((159, 0)) == corner
    assert difference(pixels(file)[MASK], decode(source).picture[MASK]) < 3


def test_the_command_names_what_it_enlarged_and_ends_with_a_page_of_all(tmp_path, command):
    small = np.zeros_like(MASK)
    small[40:60, 40:80] = True
    run = finished_run(tmp_path, {"big.png": MASK, "a & #1.png": small})
    (tmp_path / "out" / INDEX).write_bytes(encode_document(run.index_for(tmp_path / "out")))
    options = "--size", "100", "--margin", "10%", "--jpeg"
    status, _, said = command(
        "export", tmp_path / "out", "--to", "cutout", "-o", tmp_path / "x", *options
    )
    assert status == 0
    assert "may look soft: a & #1.png (to 200%). Take" in said
    assert said.endswith(f"See them all: {tmp_path / 'x/index.html'}\n")
    page = (tmp_path / "x/index.html").read_text(encoding="utf-8")
    assert re.findall(r'<img [^>]*src="(.*?)"', page) == ["big.jpg", "a%20%26%20%231.jpg"]
    assert "<bdi>a &amp; #1.jpg</bdi>" in page
    assert page.count("Enlarged to 200%") == 1
