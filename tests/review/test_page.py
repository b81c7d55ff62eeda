"""What a user does with the pointer and the keys, in both Chromium and Firefox."""

import shutil
import threading
import time
from contextlib import ExitStack

import numpy as np
import pytest

from coseg.core.prompts import BoxPrompt, MaskPrompt, Point
from coseg.pipeline.results import Results
from coseg.review.server import serve
from coseg.review.session import Session
from coseg.store.corrections import load_corrections
from tests.colours import BLUE, RED, settled, squares
from tests.review.firefox import firefox_page


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def page(request, tmp_path_factory):
    if request.param == "chromium":
        with request.getfixturevalue("browser").new_page() as page:
            yield page
        return
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on PATH")
    with firefox_page(program, tmp_path_factory.mktemp("firefox")) as page:
        yield page


class User:
    def __init__(self, page, out, stack):
        self.page, self.out, self.stop = page, out, stack.close
        address, self.session = stack.enter_context(serve(out))
        page.set_viewport_size({"width": 1200, "height": 800})
        page.goto(address)
        self.sees(".tile")

    def waits(self, condition):
        deadline = time.monotonic() + 30
        while not (self.page.evaluate(condition) if isinstance(condition, str) else condition()):
            assert time.monotonic() < deadline, condition
            time.sleep(0.03)

    def sees(self, selector, text=""):
        self.waits(
            f"[...document.querySelectorAll(`{selector}`)].some((each) => "
            f"each.checkVisibility({{visibilityProperty: true}}) && "
            f"each.textContent.includes(`{text}`))"
        )

    def reads(self, selector, what):
        return self.page.evaluate(f"document.querySelector(`{selector}`).{what}")

    def box(self, selector):
        return self.reads(selector, "getBoundingClientRect().toJSON()")

    def presses(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def points_at(self, x, y):
        """Move to a pixel of the open photo."""
        box = self.box("#sheet")
        scale = box["width"] / 160
        self.page.mouse.move(box["x"] + (x + 0.5) * scale, box["y"] + (y + 0.5) * scale)

    def drags(self, *pixels, button="left"):
        self.points_at(*pixels[0])
        self.page.mouse.down(button=button)
        for pixel in pixels[1:]:
            self.points_at(*pixel)
        self.page.mouse.up(button=button)

    def clicks(self, selector):
        box = self.box(selector)
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.up()

    def opens(self, index):
        self.clicks(tile(index))
        self.sees("#name", f"{index}.png")
        self.sees("#picture")

    def covers(self, pixel, covered):
        point = f"new DOMPoint({pixel[0] + 0.5}, {pixel[1] + 0.5})"
        self.waits(lambda: self.reads("#edge", f"isPointInFill({point})") == covered)

    def steps(self, count):
        """The stored points, boxes and strokes, once there are so many."""

        def stored():
            corrections = load_corrections(self.out).values()
            return [p for each in corrections for p in each if not isinstance(p, MaskPrompt)]

        self.waits(lambda: len(stored()) == count)
        return stored()

    def saves(self):
        self.sees("#status", "To save")
        self.presses("s")
        self.sees("#status", "Saved")
        return Results.load(self.out)


def tile(index):
    return f'.tile[data-id="{index}"]'


@pytest.fixture
def visit(page, out):
    with ExitStack() as stack:
        yield lambda: User(page, out, stack)
        page.goto("about:blank")


@pytest.fixture
def user(run, visit):
    run()
    return visit()


def test_the_brush_the_eraser_and_a_box_are_saved_as_they_are_shown(user, out):
    expected = Results.load(out)[0].mask
    user.opens(0)
    user.presses("b", *"[" * 12)
    user.drags((5, 9), (30, 9))
    user.covers((17, 9), True)
    user.covers((17, 10), False)
    user.presses("e")
    user.drags((40, 30), (40, 90))
    user.presses("x")
    user.drags((145, 85), (95, 35), button="right")
    assert user.steps(3)[2] == BoxPrompt(95, 35, 146, 86, False)
    expected[9, 5:31], expected[30:91, 40], expected[:, 80:] = True, False, False
    assert np.array_equal(user.saves()[0].mask, expected)


def test_a_change_is_shown_and_one_key_refuses_it(user):
    user.opens(0)
    user.drags(BLUE, button="right")
    user.sees(tile(3), "Changed")
    user.opens(3)
    user.sees("#change")
    assert user.reads("#removed", f"isPointInFill(new DOMPoint{BLUE})")
    user.presses("k")
    user.covers(BLUE, True)
    assert [squares(each.mask)[1] for each in user.saves()[:5]] == [False] * 3 + [True, False]


@pytest.mark.parametrize("leaves", [False, True])
def test_marks_that_wait_in_the_page_outlast_it(user, out, monkeypatch, leaves):
    def slow(*arguments, **options):
        assert gone.wait(60)
        return freeze(*arguments, **options)

    gone, freeze = threading.Event(), Session.freeze
    monkeypatch.setattr(Session, "freeze", slow)
    user.presses("ArrowRight", *"nnnnn")
    user.page.goto("about:blank") if leaves else user.page.reload()
    gone.set()
    user.waits(lambda: len(load_corrections(out)) == 5)
    assert not any(each["changed"] for each in settled(user.session)["photos"])


def test_back_closes_the_large_view_and_filters_outlast_it_and_a_reload(user):
    user.presses("g", "g")
    user.opens(6)
    user.page.reload()
    user.sees("#name", "b/6.png")
    user.page.evaluate("history.back()")
    user.waits("document.getElementById('viewer').hidden")
    assert (user.reads("#group", "value"), user.reads("#grid", "children.length")) == ("b", 2)


def test_typing_in_a_filter_marks_nothing(user, out):
    user.opens(0)
    user.reads("#filter", "focus()")
    user.presses(*"corrsa", "Escape")
    user.reads("#filter", "selectedIndex = document.getElementById('filter').length - 1")
    user.presses("f")  # Back to all photos, for a last action that shows when all are stored.
    user.opens(1)
    user.presses("a")
    user.sees(tile(1), "Absent")
    assert len(load_corrections(out)) == 1


def test_an_undo_shows_the_photo_that_a_filter_hides(user):
    user.presses("ArrowRight", "a")
    user.sees(tile(0), "Absent")
    user.presses("g", "g", "z")
    user.sees(tile(0) + "[aria-current]")


def test_a_dropped_connection_loses_nothing_and_repeats_nothing(user):
    user.opens(0)
    user.page.evaluate(
        """void ((real, dropped) => (window.fetch = async (url, options) => {
          const [response, path] = [await real(url, options), url.split("?")[0]];
          if (dropped.has(path)) return response;
          dropped.add(path);
          throw new TypeError("dropped");
        }))(window.fetch.bind(window), new Set())"""
    )
    user.drags(BLUE, button="right")
    user.covers(BLUE, False)
    assert not user.saves()[0].mask[BLUE[::-1]]
    assert user.steps(1) == [Point(*BLUE, False)]


def test_after_a_stop_a_click_is_said_not_to_be_stored(user):
    user.opens(0)
    user.stop()
    user.sees("#error", "All that you did is stored")
    user.drags(BLUE, button="right")
    user.sees("#error", "Not stored: your last 1 action")


def test_a_moved_photo_is_flagged_blocks_only_its_group_and_comes_back(user, photos, out, tmp_path):
    for index in (0, 5):
        user.opens(index)
        user.drags(BLUE, button="right")
        user.covers(BLUE, False)
    (photos / "a/1.png").rename(tmp_path / "1.png")
    user.sees(tile(1), "Missing")
    user.presses("s")
    user.sees("#error", "The group a was not saved")
    assert [squares(each.mask)[1] for each in Results.load(out)] == [True] * 5 + [False] * 2
    user.clicks(tile(1))
    user.sees("#fault", "has moved")
    (tmp_path / "1.png").rename(photos / "a/1.png")
    user.sees("#picture")
    assert "/photos/1/" in user.reads("#picture", "currentSrc")
    user.covers(BLUE, False)


def test_a_renamed_output_folder_is_not_made_anew(user, out):
    user.opens(0)
    out.rename(out.with_name("renamed"))
    user.presses("a")
    user.sees("#error", "moved or renamed")
    assert not out.exists()


def test_a_right_click_never_adds(user):
    user.opens(0)
    user.clicks('[data-action="exclude"]')
    user.drags(BLUE, button="right")
    assert user.steps(1) == [Point(*BLUE, False)]


def test_keys_hit_the_pointer_after_an_arrow(user):
    user.opens(0)
    user.points_at(*BLUE)
    user.presses("ArrowRight")
    user.sees("#name", "1.png")
    user.sees("#picture")
    user.presses("o")
    assert user.steps(1) == [Point(*BLUE, False)]


def test_only_a_click_on_its_marker_removes_a_point(user):
    user.opens(0)
    user.drags(RED)
    user.presses(*"+" * 5)
    user.drags((RED[0] + 1, RED[1]))
    assert [(each.x, each.zoom) for each in user.steps(2)] == [(40, 1), (41, 7.59)]
    user.drags(RED)
    assert user.steps(1)[0].x == 41


def test_a_point_of_the_run_can_be_removed(run, visit):
    run(exclude=[(0, *BLUE)])
    user = visit()
    user.opens(0)
    user.drags(BLUE)
    user.covers(BLUE, True)
    user.waits("!document.querySelector('#points .point')")


def test_the_wheel_and_the_button_keep_the_spot(user):
    def spot(x, y):
        box = user.box("#sheet")
        return (x - box["x"]) / box["width"], (y - box["y"]) / box["height"]

    user.opens(0)
    sheet, stage = user.box("#sheet"), user.box("#stage")
    corner = round(sheet["x"] + 20), round(sheet["y"] + 20)
    before = spot(*corner)
    user.page.mouse.move(*corner)
    user.page.mouse.wheel(0, -100)
    user.waits(lambda: user.box("#sheet")["width"] > sheet["width"])
    assert spot(*corner) == pytest.approx(before, abs=0.002)
    centre = stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2
    before = spot(*centre)
    user.clicks('[data-action="zoomIn"]')
    assert user.box("#sheet")["width"] > 1.5 * sheet["width"]
    assert spot(*centre) == pytest.approx(before, abs=0.002)


@pytest.mark.parametrize(("width", "height"), [(720, 700), (640, 360)])
def test_a_small_window_shows_the_status_and_the_photo(user, width, height):
    user.opens(0)
    user.drags(BLUE, button="right")
    user.sees("#status", "4 more changed")
    user.page.set_viewport_size({"width": width, "height": height})
    user.waits(lambda: 150 < user.box("#sheet")["height"] < user.box("#stage")["height"] < height)
    assert user.reads("#status", "scrollWidth") <= user.reads("#status", "clientWidth")
    assert user.box(".tools")["bottom"] <= height


def test_a_failed_tile_gives_its_reason_and_the_confidence_is_explained(photos, run, visit):
    (photos / "b/9.png").write_bytes(b"")
    run()
    user = visit()
    user.sees(tile(7) + " .reason", "empty")
    assert not user.reads(tile(7) + " img", "checkVisibility()")
    user.sees("#legend", "confidence")
