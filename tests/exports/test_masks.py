import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage
from skimage.morphology import disk

from coseg.core.errors import CosegError
from coseg.exports import export
from coseg.exports.masks import grown
from tests.exports.runs import (
    MASK,
    files,
    finished_run,
    noise_masks,
    pixels,
    ring_and_island,
    seeded,
)
from tests.io.samples import save, stored

WHITE = MASK * np.uint8(255)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("to", "name"),
    [
        ("colmap", "sub/a {b}.JPG.png"),
        ("nerfstudio", "sub/a {b}.png"),
        ("meshroom", "a {b}.png"),
        ("metashape", "a {b}_mask.png"),
        ("kohya", "sub/a {b}.png"),
        ("onetrainer", "sub/a {b}-masklabel.png"),
    ],
)
def test_names_values_and_grids(tmp_path, to, name, orientation):
    run = finished_run(tmp_path, {"sub/a {b}.JPG": MASK}, orientation=orientation)
    exported = export(run, tmp_path / "x", to=to)
    assert files(tmp_path / "x") == {name}
    with Image.open(tmp_path / "x" / name) as image:
        assert (image.mode, dict(image.getexif())) == ("L", {})
        assert np.array_equal(image, stored(WHITE, 1 if to == "onetrainer" else orientation))
    assert bool(exported.notices) == (to == "kohya" and orientation != 1)


def test_tools_that_read_with_pillow_see_a_tiff_upright(tmp_path):
    source = save(tmp_path / "photos/a.tif", WHITE, 6)
    export(finished_run(tmp_path, {"a.tif": MASK}), tmp_path / "x", to="nerfstudio")
    with source.open("rb") as file:
        assert np.array_equal(pixels(tmp_path / "x/a.png"), pixels(file))


@seeded
@given(noise_masks, st.integers(1, 6))
def test_growing_and_shrinking_are_morphology_with_a_disc(mask, radius):
    assert np.array_equal(grown(mask, radius), ndimage.binary_dilation(mask, disk(radius)))
    eroded = ndimage.binary_erosion(mask, disk(radius), border_value=1)
    assert np.array_equal(grown(mask, -radius), eroded)


def test_growing_is_exact_on_a_wide_photo():
    mask = np.zeros((40, 9000), bool)
    mask[20, 5::211] = True
    for radius in (1, 5):
        assert np.array_equal(grown(mask, radius), ndimage.binary_dilation(mask, disk(radius)))


def test_inverting_comes_after_growing(tmp_path):
    export(
        finished_run(tmp_path, {"a.jpg": MASK}), tmp_path / "x", to="colmap", grow=3, invert=True
    )
    assert np.array_equal(pixels(tmp_path / "x/a.jpg.png") == 0, grown(MASK, 3))


def test_shrinking_an_object_away_is_noticed(tmp_path):
    run = finished_run(tmp_path, {"a.jpg": MASK, "absent.jpg": MASK & False})
    assert not export(run, tmp_path / "x", to="colmap", grow=-3).notices
    (notice,) = export(run, tmp_path / "x", to="colmap", grow=-50).notices
    assert "nothing of the object in a.jpg." in notice


def test_onetrainer_names_the_folder_that_it_may_add_to(tmp_path):
    run = finished_run(tmp_path, {"sub/a.jpg": MASK})
    with pytest.raises(CosegError, match=r"beside the photos, give .*photos\.$"):
        export(run, tmp_path / "photos/sub", to="onetrainer")


def test_onetrainer_only_adds_to_the_folder_of_photos(tmp_path):
    run, photos = finished_run(tmp_path, {"a.jpg": MASK, "b.jpg": MASK}), tmp_path / "photos"
    for _ in range(2):
        export(run, photos, to="onetrainer")
    expected = {"a.jpg", "a-masklabel.png", "b.jpg", "b-masklabel.png"}
    assert {path.name for path in photos.iterdir()} == expected

    (photos / "a-masklabel.png").unlink()
    (photos / "b-masklabel.png").write_text("painted by hand")
    with pytest.raises(CosegError, match=r"replaces no file.*: b-masklabel.png\."):
        export(run, photos, to="onetrainer")
    assert files(photos) == expected - {"a-masklabel.png"}
    assert (photos / "b-masklabel.png").read_text() == "painted by hand"


@pytest.mark.parametrize(("name", "orientation"), [("a.jpg", 3), ("a.jpg", 6), ("a.tif", 8)])
def test_colmap_finds_keypoints_only_on_the_object(tmp_path, name, orientation):
    pycolmap = pytest.importorskip("pycolmap")
    mask = ring_and_island(240, 320)
    noise = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)
    texture = ndimage.zoom(noise, (4, 4, 1), order=1)
    save(tmp_path / "photos/sub" / name, texture, orientation)
    export(finished_run(tmp_path, {f"sub/{name}": mask}), tmp_path / "masks", to="colmap")
    on_object = np.asarray(stored(mask, orientation))

    def keypoints_on_object(database, **reading):
        pycolmap.extract_features(
            tmp_path / database,
            tmp_path / "photos",
            reader_options=pycolmap.ImageReaderOptions(**reading),
            extraction_options=pycolmap.FeatureExtractionOptions(num_threads=1),
            device=pycolmap.Device.cpu,
        )
        with pycolmap.Database.open(tmp_path / database) as opened:
            x, y = opened.read_keypoints(1)[:, :2].astype(int).T
        return on_object[y, x]

    everywhere = keypoints_on_object("all.db")
    masked = keypoints_on_object("masked.db", mask_path=tmp_path / "masks")
    assert masked.all()
    assert 100 < len(masked) == everywhere.sum() < len(everywhere) / 2


def test_meshroom_sees_a_heic_photo_upright(tmp_path):
    pytest.importorskip("pillow_heif")
    save(tmp_path / "photos/a.heic", np.dstack([WHITE] * 3), 6)
    run = finished_run(tmp_path, {"a.heic": MASK})
    for to, orientation in (("meshroom", 1), ("colmap", 6)):
        [file] = export(run, tmp_path / to, to=to).files
        assert np.array_equal(pixels(file), stored(WHITE, orientation))


def test_kohya_gets_no_mask_for_a_photo_that_it_does_not_read(tmp_path):
    run = finished_run(tmp_path, dict.fromkeys(["a.jpg", "b.tif", "c.gif", "d.jfif"], MASK))
    [notice] = export(run, tmp_path / "x", to="kohya").notices
    assert files(tmp_path / "x") == {"a.png"}
    assert "left out: b.tif, c.gif, d.jfif." in notice
