"""What each release wrote from four of the demo's pictures. These files never change.

Beside each model is its release's own prediction for ``astronaut.jpg``.
"""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import coseg
from coseg.core.grids import resize_mask
from coseg.core.png import encode_mask
from coseg.core.prompts import MaskPrompt, Point
from coseg.io.decode import decode
from coseg.pipeline.job import Job
from coseg.store.corrections import load_corrections, save_correction
from coseg.store.model_file import load_model
from coseg.vision.scores import jaccard
from tests.colours import paint

RELEASED = Path(__file__).with_name("released")
RUNS = sorted(file.parent.relative_to(RELEASED) for file in RELEASED.glob("*/*/results.json"))


@pytest.fixture(params=RUNS, ids=Path.as_posix)
def out(request, tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "copy") / request.param


def test_every_release_has_a_run_of_each_method():
    assert [run.name for run in RUNS] == ["adaptive", "consensus", "shape-transfer"] * 2


def test_an_output_folder_opens_whole_and_exports(out, tmp_path):
    results = coseg.Results.load(out)
    assert [(each.status, each.mask.shape) for each in results] == [("found", (210, 280))] * 4
    assert results.unsaved_corrections() == []
    assert len(coseg.export(out, tmp_path / "cutouts", to="cutout").files) == 4


def test_corrections_outlive_a_new_one_and_are_obeyed_by_a_rerun(out):
    before, corrections = coseg.Results.load(out), load_corrections(out)
    first, camera, cat, rocket = before
    frozen = cat.mask
    assert isinstance(corrections[cat.digest][0], MaskPrompt)
    if before.method == "consensus":
        assert corrections[camera.digest] == (Point(220, 150, True), Point(100, 80, False))
        assert rocket.prompts == (Point(210, 60, True),)

    save_correction(out, first.digest, first.path, (MaskPrompt.of(frozen),))
    assert before.unsaved_corrections() == [first.path]
    after = coseg.segment(before.location.photos, out=out, method=Job.of(before).method)

    assert after.unsaved_corrections() == []
    assert np.array_equal(after[0].mask, frozen)
    assert np.array_equal(after[2].mask, frozen)


def test_a_model_predicts_what_it_did_in_its_release(out):
    method = Job.of(coseg.Results.load(out)).method
    if isinstance(method, coseg.Consensus):
        method = replace(method, patches=384)  # What `fast` meant in those releases.
    model = load_model(out.with_suffix(".npz"), method.model_kind)
    picture = decode(RELEASED / "photos/astronaut.jpg").picture

    prediction = method.predict(model, method.describe(picture))

    with np.load(f"{out}-prediction.npz") as expected:
        assert jaccard(prediction.mask, expected["mask"]) > 0.95
        if "scores" in expected:
            assert np.abs(prediction.scores.ravel() - expected["scores"]).mean() < 0.015


def test_masks_that_were_only_copied_are_no_edits(out):
    os.utime(out / "results.json", (0, 0))
    assert not any(each.edit for each in coseg.Results.load(out))


def test_edits_are_noticed_though_no_digest_of_a_mask_was_kept(out):
    results = coseg.Results.load(out)
    touched_up, grown, erased = (results[index].mask for index in (0, 1, 3))
    touched_up[0, 0] ^= True
    grown[5:30, 5:30], erased[:] = True, False
    paint(results[0].mask_file, touched_up)
    results[1].mask_file.write_bytes(encode_mask(grown))
    results[3].mask_file.write_bytes(encode_mask(erased))
    os.utime(out / "results.json", (0, 0))
    assert [bool(each.edit) for each in coseg.Results.load(out)] == [True, True, False, True]

    after = coseg.segment(results.location.photos, out=out, method="deaf")
    assert after[3].status == "absent"
    assert np.array_equal([after[0].mask, after[1].mask], [touched_up, grown])


def test_a_model_opens_without_being_told_its_method(out):
    model = coseg.Model.load(out.with_suffix(".npz"))
    assert model.method.model_kind == Job.of(coseg.Results.load(out)).method.model_kind
    result = model.predict(RELEASED / "photos/astronaut.jpg")
    with np.load(f"{out}-prediction.npz") as expected:
        assert jaccard(result.mask, resize_mask(expected["mask"], result.size)) > 0.8
