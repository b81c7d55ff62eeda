import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from coseg.core.errors import CosegError
from coseg.exports import export
from coseg.io.decode import decode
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
    assert files(tmp_path / "a") == files(tmp_path / "c") == {"a.jpg.png", "a.png.png"}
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
