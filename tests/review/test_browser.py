"""The page in a real browser."""

from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image, ImageDraw

import coseg
from coseg.core.prompts import Point
from coseg.pipeline.results import Results
from coseg.review.redirect import private_redirect
from coseg.review.server import serve
from coseg.store.corrections import load_corrections
from tests.colours import BLUE, RED, STRIPE, paint

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)

MARKUP = "<img src=x onerror=alert(1)>&amp;"
WIDTH, HEIGHT = 320, 240
BALL, BOX = (95, 120), (225, 120)


def draw_photo(number):
    """A striped ball beside a chequered box, each a little off its place, on a soft background."""
    random = np.random.default_rng(number)
    wash = Image.fromarray(random.integers(120, 190, (3, 4, 3), np.uint8))
    photo = wash.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(photo)
    x, y = BALL + random.integers(-10, 10, 2)
    for radius in range(48, 0, -8):
        draw.circle((x, y), radius, "#d22" if radius % 16 == 0 else "#fc3")
    x, y = BOX + random.integers(-10, 10, 2) - 42
    for row, column in np.ndindex(6, 6):
        left, top = x + 14 * column, y + 14 * row
        draw.rectangle((left, top, left + 14, top + 14), "#14c" if (row + column) % 2 else "#eef")
    return photo


@pytest.fixture(params=["colours", "consensus"])
def two_objects(request, run, out, tmp_path):
    """Segments a group whose masks hold two objects, and gives a point on each."""
    if request.param == "colours":
        run()
        return RED, BLUE
    (tmp_path / "toys").mkdir()
    for number in range(5):
        draw_photo(number).save(tmp_path / "toys" / f"{number}.png")
    coseg.segment(tmp_path / "toys", out=out, quality="fast")
    return BALL, BOX


@pytest.fixture
def visit(browser, out):
    """Opens the review of `out`. The page must raise no error, and ask no other server."""
    faults = []
    with ExitStack() as stack:

        def open_page():
            address, _ = stack.enter_context(serve(out))
            page = stack.enter_context(browser.new_page())
            page.set_default_timeout(60_000)
            own = address.partition("?")[0]
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
            page.on("request", lambda each: each.url.startswith(own) or faults.append(each))
            page.goto(address)
            expect(page.locator(".tile").first).to_be_visible()
            return page

        yield open_page
    assert faults == []


def tile(page, index):
    return page.locator(f'.tile[data-id="{index}"]')


def open_photo(page, index):
    tile(page, index).click()
    expect(page.locator("#sheet")).to_be_visible()


def click(page, point, **options):
    box = page.locator("#sheet").bounding_box()
    scale = box["width"] / page.locator("#mask").evaluate("svg => svg.viewBox.baseVal.width")
    page.locator("#sheet").click(position={"x": point[0] * scale, "y": point[1] * scale}, **options)


def expect_mask(page, point, covered):
    page.wait_for_function(
        """([x, y, covered]) => !document.getElementById("sheet").hidden &&
        document.getElementById("edge").isPointInFill(new DOMPoint(x, y)) === covered""",
        arg=[*point, covered],
    )


def test_a_click_changes_another_photo_through_undo_reload_and_save(two_objects, out, visit):
    wanted, unwanted = two_objects
    assert Results.load(out)[3].mask[unwanted[::-1]]
    page = visit()
    open_photo(page, 0)
    click(page, unwanted, button="right")
    expect_mask(page, unwanted, False)
    expect(tile(page, 3)).to_contain_text("Changed")
    open_photo(page, 3)
    expect_mask(page, unwanted, False)
    expect_mask(page, wanted, True)

    page.keyboard.press("z")
    expect(page.locator("#name")).to_contain_text("0.png")
    expect_mask(page, unwanted, True)
    expect(tile(page, 3)).not_to_contain_text("Changed")
    page.keyboard.press("y")
    expect_mask(page, unwanted, False)

    page.reload()
    expect(page.locator("#points .exclude")).to_have_count(1)
    expect(tile(page, 3)).to_contain_text("Changed")

    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_have_text("Saved")
    mask = Results.load(out)[3].mask
    assert (mask[wanted[::-1]], mask[unwanted[::-1]]) == (True, False)


def test_keys_alone_mark_aim_and_filter(run, out, visit):
    run()
    page = visit()
    for key in ("ArrowRight", "ArrowRight", "a", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(tile(page, 1)).to_contain_text("Absent")
    expect(page.locator("#name")).to_have_text("a/2.png")
    expect(page.locator("#sheet")).to_be_visible()
    for key in ("3", "+", *["Shift+ArrowLeft"] * 3, "i"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Cut-out")).to_have_attribute("aria-pressed", "true")
    expect(tile(page, 2)).to_contain_text("Corrected")
    [_, point] = list(load_corrections(out).values())[1]
    assert (70 < point.x < 80, point.y, point.is_object) == (True, 60, True)

    for key, count in (("Escape", 7), ("g", 5), ("f", 0), ("f", 0), ("f", 2), ("f", 3), ("g", 2)):
        page.keyboard.press(key)
        expect(page.locator(".tile")).to_have_count(count)


def test_a_click_lands_on_its_pixel_after_zooming_and_a_drag_is_no_click(run, out, visit):
    run()
    page = visit()
    open_photo(page, 0)
    fitted = page.locator("#sheet").bounding_box()
    x, y = fitted["x"] + fitted["width"] * 100.5 / 160, fitted["y"] + fitted["height"] * 50.5 / 120
    page.mouse.move(x, y)
    for _ in range(3):
        page.keyboard.press("+")
    assert page.locator("#sheet").bounding_box()["width"] > 3 * fitted["width"]
    page.mouse.down()
    page.mouse.move(x - 60, y + 40, steps=3)
    page.mouse.up()
    page.keyboard.down("Shift")
    page.mouse.click(x - 60, y + 40)
    expect(tile(page, 0)).to_contain_text("Corrected")
    assert [each[1:] for each in load_corrections(out).values()] == [(Point(100, 50, False, 3.38),)]


def test_a_name_that_holds_html_stays_text(photos, run, out, visit):
    try:
        (photos / "b").rename(photos / MARKUP)
    except OSError:
        pytest.skip("this file system has no such names")
    (photos / MARKUP / "5.png").rename(photos / MARKUP / f"{MARKUP}.png")
    run()
    name = f"{MARKUP}/{MARKUP}.png"
    page = visit()
    page.locator(".tile", has_text=name).click()
    expect(page.locator("#name")).to_have_text(name)
    expect(page.locator("#group option").nth(1)).to_have_text(MARKUP)
    expect(page.locator('img[src="x"]')).to_have_count(0)

    report = page.context.browser.new_page()
    report.goto((out / "report.html").as_uri())
    preview = report.locator(".tile", has_text=name).locator("img")
    expect(preview).to_have_js_property("naturalWidth", 160)
    expect(report.locator('img[src="x"]')).to_have_count(0)
    report.close()


@pytest.mark.parametrize("width", [390, 760, 1300])
def test_the_name_and_the_controls_fit_the_window(run, visit, width):
    run()
    page = visit()
    page.set_viewport_size({"width": width, "height": 700})
    open_photo(page, 0)
    assert page.locator("h2").bounding_box()["width"] > 150
    for button in page.locator("[data-action]:not([data-action=keep])").all():
        expect(button).to_be_in_viewport(ratio=1)


def test_a_moved_photo_says_so(photos, run, visit):
    run()
    (photos / "a/1.png").unlink()
    page = visit()
    tile(page, 1).click()
    expect(page.locator("#fault")).to_contain_text("1.png has moved")


def test_the_page_is_refused_without_its_token_even_after_a_visit(run, visit):
    run()
    page = visit()
    assert page.goto(page.url.partition("?")[0]).status == 403
    expect(page.locator(".tile")).to_have_count(0)


def test_the_redirect_leads_to_the_page_where_an_edited_mask_is_tagged(run, out, browser):
    run()
    paint(out / "masks/a/1.png", STRIPE)
    with serve(out) as (address, _), private_redirect(address) as file, browser.new_page() as page:
        page.goto(file)
        expect(tile(page, 1)).to_contain_text("Edited")
        expect(tile(page, 0)).not_to_contain_text("Edited")
