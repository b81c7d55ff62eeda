import numpy as np
import pytest
from PIL import Image

import coseg
from coseg.exports.registry import TARGETS
from tests.colours import write_photo
from tests.exports.runs import MASK, files, finished_run, pixels


def test_boxes_and_instances_without_specks(tmp_path):
    mask = np.zeros((120, 160), bool)
    mask[10:30, 20:50] = mask[60:120, 100:160] = mask[2, 3] = True
    found, absent, failed = finished_run(
        tmp_path, {"cup/a.png": mask, "b.png": mask & False, "c.png": None}
    )
    assert found.box == (3, 2, 160, 120)
    large, small = found.instances
    assert (large.box, small.box) == ((100, 60, 160, 120), (20, 10, 50, 30))
    assert (small.kind, small.confidence) == ("cup", found.confidence)
    assert np.argwhere((large.mask | small.mask) != mask).tolist() == [[2, 3]]
    assert (absent.box, absent.instances, absent.alpha.any()) == (None, [], False)
    assert (failed.box, failed.instances, failed.alpha.size) == (None, [], 0)
    with pytest.raises(coseg.CosegError, match=r"c\.png has no mask, as it is damaged"):
        failed.cutout()


def test_instances_go_into_supervision(tmp_path):
    sv = pytest.importorskip("supervision")
    run = finished_run(tmp_path, {"cup/a.png": MASK, "b.png": MASK & False, "c.png": None})
    detections = sv.Detections(**run[0].to_arrays(kinds=["plate", "cup"]))
    assert detections.area.sum() == MASK.sum()
    assert detections.xyxy[1].tolist() == [115, 80, 151, 111]
    assert detections.class_id.tolist() == [1] * 3
    assert detections["class_name"].tolist() == ["cup"] * 3
    assert [len(sv.Detections(**each.to_arrays())) for each in run] == [3, 0, 0]
    with pytest.raises(coseg.CosegError, match="shows 'cup'"):
        run[0].to_arrays(kinds=["plate"])


@pytest.mark.parametrize("options", [{}, {"size": 90, "margin": "10%", "background": "red"}])
def test_pictures_are_those_of_the_exports(tmp_path, options):
    run = finished_run(tmp_path, {"a.jpg": MASK}, orientation=6)
    [cutout] = coseg.export(run, tmp_path / "c", to="cutout", **options).files
    [alpha] = coseg.export(run, tmp_path / "a", to="alpha").files
    assert np.array_equal(run[0].cutout(**options), pixels(cutout))
    assert run[0].alpha.dtype == np.float32
    assert np.array_equal(np.rint(run[0].alpha * 255), pixels(alpha))


def test_an_overlay_dims_the_background_of_the_photo_that_was_masked(photos):
    [result] = coseg.segment(photos / "a/0.png", method="colours")
    overlay = result.overlay()
    assert (overlay.getpixel((40, 60)), overlay.getpixel((5, 5))) == ((230, 0, 0), (25, 25, 25))
    write_photo(photos / "a/0.png", 9)
    with pytest.raises(coseg.CosegError, match=r"0\.png has changed since it was masked"):
        result.overlay()


@pytest.mark.parametrize("to", TARGETS)
def test_results_from_memory_are_exported_as_files_would_be(photos, out, tmp_path, to):
    paths = sorted((photos / "a").iterdir())[:3]
    given = [np.asarray(Image.open(paths[0])), Image.open(paths[1]), paths[2].read_bytes()]
    model = coseg.fit(given, method="colours")
    expected = coseg.export(coseg.segment(paths, method="colours"), tmp_path / "files", to=to)
    for name, results in {
        "run": coseg.segment(given, method="colours"),
        "saved": coseg.segment(given, method="colours", out=out),
        "predicted": map(model.predict, given),
    }.items():
        exported = coseg.export(results, tmp_path / name, to=to)
        assert len(exported.files) == len(expected.files)
        for ours, theirs in zip(exported.files, expected.files, strict=True):
            assert ours.suffix == theirs.suffix
            assert ours.suffix != ".png" or np.array_equal(pixels(ours), pixels(theirs))


def test_some_of_a_run_s_results_are_exported_under_their_names(photos, tmp_path):
    results = coseg.segment(photos, method="colours")
    coseg.export([*results[4:6], results[0], results[0]], tmp_path / "x", to="colmap")
    assert files(tmp_path / "x") == {"a/4.png.png", "b/5.png.png", "2.png.png", "3.png.png"}
    with pytest.raises(coseg.CosegError, match="Give the results of"):
        coseg.export([], tmp_path / "y", to="colmap")


def test_an_array_that_was_changed_is_not_exported(photos, tmp_path):
    array = np.array(Image.open(photos / "a/0.png"))
    results = coseg.segment(array, method="colours")
    array[:] = 0
    with pytest.raises(coseg.CosegError, match=r"changed since the run: 0\. Mask them again"):
        coseg.export(results, tmp_path / "x", to="cutout")
