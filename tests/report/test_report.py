import os
import re
from html import escape
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np
import pytest
from PIL import Image

import coseg
from coseg.core.errors import CosegError
from coseg.pipeline.results import Location, Result, Results
from coseg.report import PHOTOS_PER_PAGE, render_report
from coseg.report.preview import OUTLINE_COLOUR, overlay
from coseg.store.folder import OwnedFolder
from tests.colours import Colours, write_photo

LOCATION = Location(Path("photos"), Path("out"))


def result(path, **fields):
    names = {"mask_name": f"masks/{path}", "preview_name": f"previews/{path}"}
    return Result(
        **{"path": path, "group": "g", "status": "found", "location": LOCATION, **names, **fields}
    )


def report(*images, **fields):
    results = Results(images=images, location=LOCATION, method="m", **{"parameters": {}, **fields})
    return render_report(results.index_for(LOCATION.out)).decode()


def previews(page):
    return [os.fsdecode(unquote_to_bytes(link)) for link in re.findall(r'src="([^"]*)"', page)]


def test_agreement_is_explained_where_it_is_shown():
    assert "Agreement says" in report(result("a", details={"agreement": 0.9}))
    assert "Agreement says" not in report(result("a"))


def test_failures_come_first_and_then_the_least_confident():
    page = report(
        result("sure", confidence=0.9),
        result("broken", status="failed", error="it is damaged"),
        result("unsure", confidence=0.2, details={"agreement": 0.125}),
    )
    assert previews(page) == ["previews/unsure", "previews/sure"]
    assert (
        page.index("it is damaged") < page.index("previews/unsure") < page.index("agreement 0.12")
    )


def test_settings_are_shown_in_words():
    page = report(result("a"), parameters={"patches": None, "no_absent": False, "rounds": 0})
    assert re.findall("<td>(.*)</td>", page) == ["default", "no", "0"]


def test_every_text_of_the_user_is_shown_and_stays_text():
    texts = [f"<i id={number}>" for number in range(8)]
    page = report(
        result(texts[0], details={texts[1]: 1}),
        result("b", status="failed", error=texts[2]),
        learned={texts[3]: {texts[4]: {texts[5]: 0.25}}},
        skipped={texts[6]: "not a photo"},
        notices=[texts[7]],
    )
    assert all(escape(text) in page for text in texts)
    assert "<i " not in page
    assert "--share: 25.0%" in page


@pytest.mark.parametrize("name", ['a #1?%20&".jpg', "猫.jpg", "\udcff.jpg"])
def test_links_find_any_file(name):
    page = report(result(name))
    assert previews(page) == [f"previews/{name}"]
    assert not re.search(r'src="[^"]*[#?]', page)


def test_a_long_report_is_folded_and_loads_nothing_else():
    page = report(*(result(str(number)) for number in range(2 * PHOTOS_PER_PAGE + 1)))
    assert len(previews(page)) == page.count('loading="lazy"') == 2 * PHOTOS_PER_PAGE + 1
    assert len(previews(page.partition("<details>")[0])) == PHOTOS_PER_PAGE
    assert not re.search(r"<script|https?:|url\(", page)


def test_the_overlay_keeps_the_object_and_dims_the_rest():
    mask = np.zeros((20, 20), bool)
    mask[5:15, 5:15] = True
    shown = overlay(np.full((40, 40, 3), 200, np.uint8), mask)
    assert (shown[20, 20] == 200).all()
    assert (shown[2, 2] < 100).all()
    assert np.allclose(shown[10, 20], OUTLINE_COLOUR, atol=30)


@pytest.fixture
def run(tmp_path):
    write_photo(tmp_path / "photos/a.png", 0)
    (tmp_path / "truth").mkdir()
    Image.new("L", (160, 120), 255).save(tmp_path / "truth/a.png")
    return lambda: coseg.segment(tmp_path / "photos", out=tmp_path / "out", method=Colours())


@pytest.fixture
def evaluate(command, tmp_path):
    return lambda: command("evaluate", tmp_path / "out", tmp_path / "truth", "--json")


def test_scores_stay_in_the_report_until_the_masks_are_rewritten(run, evaluate, tmp_path):
    run()
    assert evaluate()[0] == 0
    assert "J 0.17" in (tmp_path / "out/report.html").read_text()
    run()
    assert "J 0.17" not in (tmp_path / "out/report.html").read_text()


def test_a_folder_that_cannot_be_written_can_be_evaluated(run, evaluate, monkeypatch):
    def refuse(*_):
        raise CosegError("read-only")

    run()
    monkeypatch.setattr(OwnedFolder, "claim", refuse)  # Permissions do not stop root.
    status, output, _ = evaluate()
    assert status == 0
    assert '"J": 0.16' in output
