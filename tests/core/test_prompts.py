import numpy as np
import pytest

from coseg.core.png import encode_mask
from coseg.core.prompts import (
    BoxPrompt,
    MaskPrompt,
    Point,
    Prompts,
    Stroke,
    Withdrawal,
    fingerprint,
)

ON, OFF, STROKE = Point(10, 5, True), Point(39, 19, False), Stroke(((1, 1), (5, 5)), 3, True)
PNG = encode_mask(np.eye(20, 40, dtype=bool))
EXAMPLE, START, APPROVED = (MaskPrompt(PNG, role=each) for each in ("example", "start", "approved"))


def on_grid(*items):
    return Prompts(items, (20, 40))


@pytest.mark.parametrize(
    ("items", "base", "steps"),
    [
        ((OFF, ON), None, ((), (OFF, ON))),
        ((ON, OFF, Withdrawal(ON)), None, ((), (OFF,))),
        ((ON, Withdrawal(ON), ON), None, ((), (ON,))),
        ((ON, EXAMPLE, OFF), EXAMPLE, ((), (OFF,))),
        ((START, ON, APPROVED, STROKE), APPROVED, ((ON,), (STROKE,))),
    ],
)
def test_steps_are_made_on_the_latest_mask(items, base, steps):
    assert (on_grid(*items).base, on_grid(*items).steps) == (base, steps)


@pytest.mark.parametrize(
    ("items", "teaching"),
    [
        ((APPROVED,), ()),
        ((START, STROKE, APPROVED), ()),
        ((START, ON, STROKE, APPROVED), (START, ON)),
        ((APPROVED, ON), (APPROVED, ON)),
        ((EXAMPLE,), (EXAMPLE,)),
    ],
)
def test_strokes_and_approvals_teach_nothing(items, teaching):
    assert on_grid(*items).teaching.items == teaching


@pytest.mark.parametrize(
    ("prompt", "fits"),
    [
        (BoxPrompt(0, 0, 40, 20), True),
        (BoxPrompt(0, 0, 41, 20), False),
        (Stroke(((0, 0), (3, 20)), 1, True), False),
    ],
)
def test_a_prompt_must_lie_on_its_grid(prompt, fits):
    assert on_grid(prompt).fit_their_grid() == fits


def test_order_is_part_of_the_fingerprint():
    assert len({fingerprint(each) for each in [(), (ON, OFF), (OFF, ON), (EXAMPLE,)]}) == 4
