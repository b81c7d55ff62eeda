import numpy as np
import pytest

from coseg.core.prompts import MaskPrompt, Point, Prompts, fingerprint

ON, OFF = Point(10, 5, True), Point(39, 19, False)
MASK = MaskPrompt.of(np.eye(20, 40, dtype=bool))


def on_grid(*items):
    return Prompts(items, (20, 40))


@pytest.mark.parametrize(
    ("items", "standing", "is_mask"),
    [
        ((OFF, ON), [OFF, ON], False),
        ((ON, OFF, Point(10, 5, False)), [OFF, Point(10, 5, False)], False),
        ((ON, MASK), [], True),
        ((ON, MASK, OFF), [OFF], False),
    ],
)
def test_a_later_prompt_wins(items, standing, is_mask):
    assert (on_grid(*items).points((20, 40)), on_grid(*items).is_mask) == (standing, is_mask)


@pytest.mark.parametrize("seed", range(10))
def test_a_point_lands_in_the_cell_that_holds_its_centre(seed):
    height, width, rows, columns = np.random.default_rng(seed).integers(1, 90, 4).tolist()
    items = tuple(Point(x, x % height, True) for x in range(width))
    prompts = Prompts(items, (height, width))
    assert tuple(prompts.points((height, width))) == items
    for given, moved in zip(items, prompts.points((rows, columns)), strict=True):
        assert abs(moved.x + 0.5 - (given.x + 0.5) * columns / width) <= 0.5 + 1e-9
        assert abs(moved.y + 0.5 - (given.y + 0.5) * rows / height) <= 0.5 + 1e-9


def test_a_crop_keeps_the_points_inside_it():
    assert on_grid(ON, OFF).cropped(np.s_[4:19, 8:40]) == Prompts((Point(2, 1, True),), (15, 32))


def test_order_is_part_of_the_fingerprint():
    assert len({fingerprint(each) for each in [(), (ON, OFF), (OFF, ON), (MASK,)]}) == 4
