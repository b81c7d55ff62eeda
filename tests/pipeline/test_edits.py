"""Masks that are edited in the output folder."""

import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

import coseg
from tests.colours import STRIPE, paint, squares


@pytest.fixture
def run(photos, out):
    Image.new("RGB", (160, 120)).save(photos / "dark.png")
    return lambda **options: coseg.segment(photos, out=out, **{"method": "deaf", **options})


@pytest.mark.parametrize("only_new", [False, True])
def test_an_edit_outlasts_reruns_and_is_shown(run, photos, out, only_new):
    preview = (out / run()[0].preview_name).read_bytes()
    paint(out / "masks/a/0.png", STRIPE)
    (photos / "a/0.png").rename(photos / "a/00.png")
    for _ in range(2):
        results = run(only_new=only_new)
        assert np.array_equal(results[0].mask, STRIPE)
        assert results.changes == (0, 0, 8, 0)
    assert (out / results[0].preview_name).read_bytes() != preview
    assert (out / "report.html").read_text().count("Corrected") == 1


def test_an_edit_changes_the_status_at_once(run, out, tmp_path):
    results = run()
    paint(out / "masks/a/0.png", STRIPE & False)
    paint(out / "masks/dark.png", STRIPE)
    assert [each.status for each in coseg.Results.load(out)] == ["absent"] + ["found"] * 7
    for given in (out, results):
        exported = coseg.export(given, tmp_path / "yolo", to="yolo")
        assert (exported.absent, exported.photos[-1]) == (("a/0.png",), "dark.png")
    assert [each.status for each in run(no_absent=True)] == ["absent"] + ["found"] * 7


def test_an_erased_spot_is_background(run, out):
    mask = run()[0].mask
    rgba = np.dstack([mask * np.uint8(255)] * 3 + [np.full(mask.shape, 255, np.uint8)])
    rgba[35:45, 15:25, 3], mask[35:45, 15:25] = 0, False
    Image.fromarray(rgba).save(out / "masks/a/0.png")
    assert np.array_equal(run()[0].mask, mask)


def test_a_mask_that_is_only_saved_again_is_no_edit(run, out):
    paint(out / "masks/a/0.png", run()[0].mask)
    assert run()[0].correction is None


def test_an_edit_during_a_run_is_kept(run, out):
    run()
    once = [lambda: paint(out / "masks/dark.png", STRIPE)]
    run(progress=lambda _: once and once.pop()())
    assert np.array_equal(run()[-1].mask, STRIPE)


def test_edits_go_with_saved_results_and_outlast_them(run, photos, out, tmp_path):
    results = run()
    cv2.imwrite(out / "masks/a/0.png", STRIPE * np.uint8(255))
    results.save(copy := tmp_path / "copy")
    paint(copy / "masks/a/1.png", STRIPE)
    coseg.segment(photos, method="deaf").save(copy)
    saved = coseg.Results.load(copy)
    assert [np.array_equal(each.mask, STRIPE) for each in saved[:3]] == [True, True, False]
    assert saved.unsaved_corrections() == []


def test_an_edit_of_the_wrong_size_is_not_written_over(run, out):
    run()
    paint(file := out / "masks/a/0.png", STRIPE[::2])
    edit = file.read_bytes()
    with pytest.raises(coseg.CosegError, match=r"size: masks/a/0\.png\. Save them"):
        run()
    assert file.read_bytes() == edit
    file.unlink()
    assert squares(run()[0].mask) == (True, True)


def test_two_edits_of_one_photo_are_not_chosen_between(run, photos, out):
    shutil.copy(photos / "a/0.png", photos / "copy.png")
    run()
    paint(out / "masks/a/0.png", STRIPE)
    paint(out / "masks/copy.png", ~STRIPE)
    with pytest.raises(coseg.CosegError, match="edited differently"):
        run()


def test_an_edit_is_not_written_over_without_the_index(run, out):
    run()
    paint(out / "masks/a/0.png", STRIPE)
    (out / "results.json").unlink()
    with pytest.raises(coseg.CosegError, match=r"were edited.*a/0\.png\. Move them"):
        run()


def test_a_correction_that_its_photo_has_outgrown_is_named(run, photos, out):
    run()
    paint(out / "masks/dark.png", STRIPE)
    Image.new("RGB", (160, 120), "navy").save(photos / "dark.png")
    [notice] = run().notices
    assert notice.startswith("dark.png has a correction that is not applied")
