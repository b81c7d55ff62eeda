"""Corrections of real photos."""

import numpy as np
import pytest

import coseg
from benchmarks.sets import groups_of
from coseg.core.prompts import BoxPrompt, Point
from coseg.io.decode import decode
from coseg.refine.editor import Editor
from coseg.vision.scores import jaccard

HANDLE = [(430, 235), (540, 158), (633, 151), (800, 178), (900, 265)]
WOOL = [(500, 240), (600, 230), (420, 160), (560, 110)]
ARMS = [(347, 453), (560, 385), (741, 443), (1312, 672), (1400, 598)]
SHEET = [(500, 500), (900, 500), (1250, 600), (1450, 700), (640, 450)]


@pytest.mark.parametrize(
    ("name", "prompts", "on", "off"),
    [
        ("clock", [BoxPrompt(319, 132, 1006, 338)], HANDLE, WOOL),
        ("clock", [Point(633, 151, True), Point(923, 286, True)], HANDLE, WOOL),
        (
            "pink-sunglasses",
            [BoxPrompt(1175, 528, 1490, 798), BoxPrompt(160, 374, 820, 552)],
            ARMS,
            SHEET,
        ),
    ],
)
def test_a_few_prompts_add_thin_parts_and_not_what_lies_behind(shared, name, prompts, on, off):
    result = coseg.segment(shared / "data/subjects/images" / name)[4]
    mask = Editor(decode(result.source), result.mask, coseg.Consensus().selector).follow(prompts)
    assert [mask[y, x] for x, y in on + off] == [True] * len(on) + [False] * len(off)


def test_a_click_on_a_blade_costs_no_other_photo(shared):
    [group] = groups_of(shared / "data", "icoseg/helicopter")
    clicked = group.folder / "2804559034_fbf9405163.jpg"
    runs = coseg.segment(group.photos), coseg.segment(group.photos, include=[(clicked, 279, 65)])
    for before, after in zip(*runs, strict=True):
        truth = group.truth(before.source)
        assert jaccard(after.mask, truth) > jaccard(before.mask, truth) - 0.02


def test_confirming_an_absent_cat_leaves_the_dogs_as_they_are(shared):
    subjects = shared / "data/subjects/images"
    photos = [subjects / "cat/00.jpg", *sorted((subjects / "dog2").iterdir())]
    before = coseg.segment(photos)
    after = coseg.segment(photos, example={0: np.zeros(before[0].size, bool)})
    assert [each.png for each in after[1:]] == [each.png for each in before[1:]]


def test_a_box_on_the_command_line_adds_the_thing_in_it(shared, out, command):
    photos = shared / "data/subjects/images/clock"
    assert command("run", photos, "-o", out, "--box", "04.jpg:319,132,1006,338")[0] == 0
    mask = coseg.Results.load(out)[4].mask
    assert [mask[y, x] for x, y in HANDLE + WOOL] == [True] * len(HANDLE) + [False] * len(WOOL)
