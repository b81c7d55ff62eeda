import numpy as np
import pytest

from coseg.core.prompts import BoxPrompt, Point, Stroke
from coseg.io.decode import decode
from coseg.refine.editor import Editor
from coseg.refine.sam_selector import SamSelector
from coseg.vision.scores import jaccard
from tests.colours import SameColour

LEFT, RIGHT, BAR = np.s_[40:80, 20:60], np.s_[40:80, 100:140], np.s_[55:65, 60:100]


def mask_of(*boxes):
    mask = np.zeros((120, 160), bool)
    for box in boxes:
        mask[box] = True
    return mask


def edited(mask, *steps, red=(LEFT, RIGHT), selector=SameColour(), held=()):  # noqa: B008
    picture = np.where(mask_of(*red)[..., None], np.uint8([230, 0, 0]), np.uint8(40))
    return Editor(decode(picture), mask.copy(), selector, held).follow(steps)


@pytest.mark.parametrize("is_object", [True, False])
def test_a_point_changes_the_thing_under_it_and_not_its_like(is_object):
    before = mask_of() if is_object else mask_of(LEFT, RIGHT)
    after = edited(before, Point(40, 60, is_object))
    assert np.array_equal(after, mask_of(LEFT if is_object else RIGHT))


def test_a_point_that_agrees_changes_nothing():
    half = mask_of(np.s_[40:60, 20:60])
    assert np.array_equal(edited(half, Point(30, 50, True), Point(5, 5, False)), half)


def test_a_removed_thing_leaves_no_rim():
    assert not edited(mask_of(np.s_[39:81, 19:61]), Point(40, 60, False)).any()


def test_a_box_changes_nothing_outside_it():
    after = edited(mask_of(), BoxPrompt(15, 35, 70, 85), red=(LEFT, BAR, RIGHT))
    assert np.array_equal(after, mask_of(LEFT, np.s_[55:65, 60:70]))


@pytest.mark.parametrize("is_held", [False, True])
def test_a_later_point_spares_an_earlier_one_on_the_same_thing(is_held):
    things, first = (LEFT, BAR, RIGHT), [Point(40, 60, True)]
    held, steps = (first, []) if is_held else ([], first)
    after = edited(mask_of(*things), *steps, Point(120, 60, False), red=things, held=held)
    assert (after[LEFT].all(), after[RIGHT].any()) == (True, False)


def test_a_later_point_spares_a_stroke():
    after = edited(mask_of(), Stroke(((30, 0), (30, 119)), 3, False), Point(45, 60, True))
    assert (after[:, 29:32].any(), after[40:80, 32:60].all()) == (False, True)


@pytest.mark.parametrize("width", [1, 2, 5, 400])
def test_a_stroke_is_the_pixels_within_its_reach(width):
    rows, columns = np.indices((120, 160))
    distance = np.hypot(rows - 3, columns - columns.clip(10, 50))
    after = edited(mask_of(), Stroke(((10, 3), (25, 3), (50, 3)), width, True))
    assert np.array_equal(after, distance <= width / 2)


def test_without_a_selector_a_point_is_a_dot():
    assert np.argwhere(edited(mask_of(), Point(7, 9, True), selector=None)).tolist() == [[9, 7]]


def test_a_zoomed_point_stays_in_view():
    after = edited(mask_of(), Point(120, 60, True, zoom=4), red=(LEFT, BAR, RIGHT))
    assert (after[RIGHT].all(), after[LEFT].any()) == (True, False)


def test_following_other_steps_gives_what_a_new_editor_would():
    steps = Point(40, 60, True), Stroke(((0, 0), (159, 119)), 9, False), Point(120, 50, True)
    picture = np.where(mask_of(LEFT, RIGHT)[..., None], np.uint8([230, 0, 0]), np.uint8(40))
    editor = Editor(decode(picture), mask_of(), SameColour())
    for chosen in (steps, steps[:1], steps[::2], steps[1:], ()):
        assert np.array_equal(editor.follow(chosen), edited(mask_of(), *chosen))


@pytest.mark.parametrize("size", [(1, 1), (1, 300), (300, 2)])
def test_a_photo_may_be_tiny(size):
    editor = Editor(decode(np.zeros((*size, 3), np.uint8)), np.zeros(size, bool), SamSelector())
    assert not editor.follow([BoxPrompt(0, 0, 1, 1), Point(0, 0, True), Point(0, 0, False)])[0, 0]


@pytest.mark.parametrize("prompt", [Point(430, 200, True), BoxPrompt(395, 95, 465, 305)])
def test_sam_adds_the_part_under_a_prompt(prompt):
    picture, parts = np.full((420, 560, 3), 200, np.uint8), np.zeros((2, 420, 560), bool)
    parts[0, 100:300, 100:400], parts[1, 100:300, 400:460] = True, True
    picture[parts[0]], picture[parts[1]] = (200, 30, 30), (30, 30, 160)
    editor = Editor(decode(picture), parts[0].copy(), SamSelector())
    assert jaccard(editor.follow([prompt]) ^ parts[0], parts[1]) > 0.95
