import dataclasses
import inspect
import shutil
from typing import get_args

import numpy as np
import pytest
from PIL import Image

import coseg
from coseg import cli
from coseg.core.errors import CosegError
from coseg.core.prompts import Point
from coseg.exports import export
from coseg.exports.options import Options, TargetName
from coseg.exports.registry import TARGETS, options_of
from coseg.pipeline.result import Location
from coseg.store.corrections import save_correction
from tests.colours import BLUE, write_photo
from tests.exports.runs import MASK, files, finished_run, pixels

MASK_TARGETS = ["colmap", "nerfstudio", "meshroom", "metashape", "kohya", "onetrainer"]
DATA_SETS = ["coco", "yolo", "voc"]


def refused(run, directory, match, **options):
    with pytest.raises(CosegError, match=match):
        export(run, directory, **options)
    assert not directory.exists()


def test_masks_that_lag_behind_their_corrections_are_not_exported(photos, out, tmp_path):
    first = coseg.segment(photos, out=out, method="colours")[0]
    save_correction(out, first.digest, first.path, (Point(*BLUE, False),))
    refused(out, tmp_path / "export", r"do not follow yet: a/0\.png", to="colmap")
    coseg.segment(photos, out=out, method="colours")
    assert export(out, tmp_path / "export", to="colmap").files

    coseg.Results.load(out).save(tmp_path / "copy")
    assert export(tmp_path / "copy", tmp_path / "export", to="colmap").files

    save_correction(out, first.digest, first.path, ())
    refused(out, tmp_path / "dropped", r"do not follow yet: a/0\.png", to="colmap")
    (out / "corrections.json").unlink()
    refused(out, tmp_path / "dropped", r"is gone, but these masks still obey it: a/0", to="colmap")


def test_photos_that_came_after_the_run_are_named(photos, out, tmp_path, command):
    coseg.segment([photos / "a", photos / "b/5.png"], out=out, method="colours")
    write_photo(photos / "a/new.png", 9)
    refused(out, tmp_path / "x", r"added since the run: a/new\.png\. Repeat", to="colmap")
    messages = command("export", out, "--to", "coco", "-o", tmp_path / "x")[2]
    assert "Left out, as they were added since the run: a/new.png\n" in messages


def test_an_export_that_was_retouched_is_not_replaced(tmp_path):
    run = finished_run(tmp_path, {"a.jpg": MASK, "b.jpg": MASK})
    (file, _) = export(run, tmp_path / "x", to="cutout").files
    file.write_text("retouched")
    with pytest.raises(CosegError, match=r"edited since coseg wrote them: a\.png\. Move"):
        export(run, tmp_path / "x", to="cutout")
    assert file.read_text() == "retouched"
    file.unlink()
    assert len(export(run, tmp_path / "x", to="cutout").files) == 2


def test_the_command_offers_every_target():
    assert get_args(TargetName) == tuple(TARGETS)


def test_the_command_the_function_and_the_targets_have_the_same_options():
    of_command = inspect.signature(cli.export).parameters.keys()
    assert of_command - {"context", "results", "directory", "to"} == Options.__annotations__.keys()
    assert set().union(*map(options_of, TARGETS)) == Options.__annotations__.keys()


def test_a_mistyped_keyword_is_refused_even_if_it_is_off(tmp_path):
    with pytest.raises(TypeError, match="no option 'cropped'"):
        export(finished_run(tmp_path, {"a.jpg": MASK}), tmp_path / "x", to="cutout", cropped=False)


def test_the_command_names_what_it_leaves_out(photos, out, tmp_path, command):
    (photos / "bad.png").touch()
    Image.new("RGB", (160, 120)).save(photos / "dark.png")
    coseg.segment(photos, out=out, method="colours")
    status, _, messages = command("export", out, "--to", "coco", "-o", tmp_path / "x", "--split")
    absent, failed, *counts, total = messages.splitlines()
    assert counts[-1].endswith(" instances")
    assert status == 0
    assert absent.endswith("(--include-absent keeps them), as no object was found: dark.png")
    assert failed.endswith("failed in the run: bad.png")
    assert total.startswith("Exported 7 photos")
    assert (tmp_path / "x/annotations/instances_default.json").read_text().count("bbox") == 14


@pytest.mark.parametrize("to", TARGETS)
def test_absent_objects_are_named_and_left_out_of_data_sets(tmp_path, to):
    run = finished_run(tmp_path, {"a.jpg": MASK, "b.jpg": MASK & False})
    shares = []
    exported = export(run, tmp_path / "x", to=to, progress=shares.append)
    assert exported.absent == ("b.jpg",)
    assert exported.photos == (("a.jpg",) if to in DATA_SETS else ("a.jpg", "b.jpg"))
    assert exported.gallery == (tmp_path / "x/index.html" if to in ("cutout", "alpha") else None)
    written = {tmp_path / "x" / name for name in files(tmp_path / "x")}
    assert set(exported.files) == written - {exported.gallery}
    assert shares[-1] == 1
    if to in DATA_SETS:
        assert export(run, tmp_path / "x", to=to, include_absent=True).photos == ("a.jpg", "b.jpg")


@pytest.mark.parametrize("to", TARGETS)
def test_a_rerun_leaves_nothing_stale(tmp_path, to):
    export(finished_run(tmp_path, {"a.jpg": MASK, "sub/old.jpg": MASK}), tmp_path / "x", to=to)
    (tmp_path / "x" / "mine.txt").touch()
    run = finished_run(tmp_path, {"a.jpg": MASK})
    export(run, tmp_path / "x", to=to)
    export(run, tmp_path / "fresh", to=to)
    assert files(tmp_path / "x") == files(tmp_path / "fresh") | {"mine.txt"}


@pytest.mark.parametrize("to", TARGETS)
@pytest.mark.parametrize("size", [(1, 1), (1, 700), (700, 2)])
def test_tiny_photos_and_strips(tmp_path, to, size):
    mask = np.arange(size[0] * size[1]).reshape(size) < 400
    assert export(finished_run(tmp_path, {"a.png": mask}), tmp_path / "x", to=to).photos


@pytest.mark.parametrize("to", TARGETS)
def test_a_failed_photo_stops_the_tools_that_would_meet_it(tmp_path, to):
    run = finished_run(tmp_path, {"a.jpg": MASK, "bad.jpg": None})
    if to in MASK_TARGETS:
        refused(run, tmp_path / "x", "needs a mask for every photo.*bad.jpg", to=to)
        (tmp_path / "photos" / "bad.jpg").unlink()
    assert export(run, tmp_path / "x", to=to).failed == ("bad.jpg",)


@pytest.mark.parametrize("to", TARGETS)
@pytest.mark.parametrize(
    ("other", "confused"),
    [
        ("x/A.png", [*MASK_TARGETS[1:], "voc"]),
        ("y/a.jpg", ["meshroom", "metashape"]),
    ],
)
def test_photos_that_a_tool_cannot_tell_apart(tmp_path, to, other, confused):
    run = finished_run(tmp_path, {"x/a.jpg": MASK, other: MASK})
    if to in confused:
        refused(run, tmp_path / "e", f"cannot tell.*: x/a.jpg, {other}\\.", to=to)
    else:
        assert len(export(run, tmp_path / "e", to=to).files) >= 2


@pytest.mark.parametrize(
    ("options", "match"),
    [
        ({"to": "png"}, "no target 'png'"),
        ({"to": "colmap", "webp": True}, "--webp is for cutout, not colmap"),
        ({"to": "yolo", "polygons": True}, "--polygons is for coco"),
        ({"to": "cutout", "grow": -2}, "--grow is for colmap"),
        ({"to": "kohya", "include_absent": True}, "--include-absent is for coco, yolo, voc"),
        ({"to": "cutout", "margin": 5}, "Add --crop"),
        ({"to": "cutout", "crop": True, "margin": -1}, "margin from 0"),
        ({"to": "cutout", "background": "#12345678"}, "not a solid colour"),
        ({"to": "cutout", "background": ""}, "not a solid colour"),
        ({"to": "cutout", "background": (255, 255, 255)}, "not a solid colour. Try white"),
        ({"to": "cutout", "crop": True, "margin": 0.1}, "margin in whole pixels, not 0.1"),
        ({"to": "cutout", "crop": True, "margin": "-5%"}, "margin from 0"),
        ({"to": "cutout", "crop": True, "margin": "wide"}, "write it like 10%"),
        ({"to": "cutout", "margin": "10%"}, "Add --crop, or --size"),
        ({"to": "cutout", "size": 100, "margin": "50%"}, "no room on a canvas of 100x100"),
        ({"to": "cutout", "size": "900x80", "margin": 40}, "no room on a canvas of 900x80"),
        ({"to": "cutout", "size": 0}, "size such as 2000 or 1600x2000"),
        ({"to": "cutout", "size": "20000"}, "from 1 to 10000 pixels"),
        ({"to": "cutout", "size": (1, 2, 3)}, "size such as"),
        ({"to": "cutout", "jpeg": True, "webp": True}, "--jpeg or --webp, not both"),
        ({"to": "alpha", "size": 100}, "--size is for cutout, not alpha"),
        ({"to": "kohya", "grow": 2.5}, "grow in whole pixels, not 2.5"),
    ],
)
def test_unusable_options(tmp_path, options, match):
    refused(finished_run(tmp_path, {"a.jpg": MASK}), tmp_path / "x", match, **options)


def test_photos_that_changed_moved_or_never_were_files(tmp_path):
    run = finished_run(tmp_path, dict.fromkeys(["a.jpg", "b.jpg", "c.jpg", "d.jpg"], MASK))
    (tmp_path / "out/masks/d.png").unlink()
    refused(run, tmp_path / "x", r"lost these masks: masks/d.png\.", to="cutout")
    shutil.copy(tmp_path / "photos/a.jpg", tmp_path / "photos/b.jpg")
    (tmp_path / "photos/c.jpg").unlink()
    refused(run, tmp_path / "x", r"changed since the run: b.jpg, c.jpg\.", to="cutout")
    (tmp_path / "photos").rename(tmp_path / "moved")
    refused(run, tmp_path / "x", "no longer in .*photos. Put them back", to="cutout")
    in_memory = dataclasses.replace(run[0], location=Location(None, tmp_path / "out"))
    run = dataclasses.replace(run, images=(in_memory,), location=in_memory.location)
    refused(run, tmp_path / "x", "in memory", to="coco")


@pytest.mark.parametrize("to", ["cutout", "colmap", "coco"])
def test_a_mask_that_an_editor_spoiled_stops_the_export_before_it_writes(tmp_path, to):
    run = finished_run(tmp_path, dict.fromkeys(["a.jpg", "b.jpg", "c.jpg", "d.jpg"], MASK))
    Image.fromarray(MASK[::2, ::2]).save(tmp_path / "out/masks/b.png")
    (tmp_path / "out/masks/c.png").write_bytes(b"")
    cut_short = tmp_path / "out/masks/d.png"
    cut_short.write_bytes(cut_short.read_bytes()[:-30])
    message = r"their photos' size: masks/b.png, masks/c.png, masks/d.png\."
    refused(run, tmp_path / "x", message, to=to)


def test_every_clash_of_names_is_named(tmp_path):
    run = finished_run(tmp_path, dict.fromkeys(["x/a.jpg", "x/b.jpg", "y/a.jpg", "y/b.jpg"], MASK))
    refused(run, tmp_path / "e", r": x/a.jpg, y/a.jpg, x/b.jpg, y/b.jpg\.", to="meshroom")


def test_an_inverted_mask_of_nothing_is_not_called_empty(photos, out, tmp_path, command):
    Image.new("RGB", (160, 120)).save(photos / "dark.png")
    coseg.segment(photos, out=out, method="colours")
    messages = command("export", out, "--to", "colmap", "-o", tmp_path / "x", "--invert")[2]
    assert "all white, as no object was found: dark.png" in messages
    assert pixels(tmp_path / "x/dark.png.png").all()


def test_nothing_to_export(tmp_path):
    refused(finished_run(tmp_path, {"a.jpg": MASK & False}), tmp_path / "x", "nothing", to="yolo")


def test_other_folders_are_safe(tmp_path):
    run = finished_run(tmp_path, {"a.png": MASK})
    export(run, tmp_path / "cutouts", to="cutout")
    before = {name: (tmp_path / name).read_bytes() for name in files(tmp_path)}
    for folder in ("photos", "out", "out/masks", "cutouts", "."):
        with pytest.raises(CosegError, match="Choose a"):
            export(run, tmp_path / folder, to="alpha")
    assert before == {name: (tmp_path / name).read_bytes() for name in files(tmp_path)}
