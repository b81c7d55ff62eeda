import base64
import dataclasses
import io
import re
from pathlib import Path

import pytest
from PIL import Image

import coseg
from coseg.pipeline.notebook import MOST_SHOWN


@pytest.fixture(scope="module")
def cell():
    """Runs code in a real kernel, and gives the kind and the content of each output."""
    pytest.importorskip("ipykernel")
    from jupyter_client.manager import start_new_kernel

    manager, client = start_new_kernel(cwd=str(Path(__file__).parents[2]))

    def run(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=300)
        assert reply["content"]["status"] == "ok", reply["content"]
        return [(m["msg_type"], m["content"]["data"]) for m in messages if "data" in m["content"]]

    run("import coseg; from tests.colours import Colours")
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_kernel_shows_progress_a_grid_and_an_overlay(cell, photos, out):
    for call in (
        f"model = coseg.fit({str(photos)!r}, method=Colours())",
        f"results = coseg.segment({str(photos)!r}, method=Colours())",
        f"exported = coseg.export(results, {str(out)!r}, to='alpha')",
    ):
        (first, _), *updates, (_, last) = cell(call)
        assert first == "display_data"
        assert {kind for kind, _ in updates} == {"update_display_data"}
        assert len(updates) >= 3
        assert '<progress value="100"' in updates[-1][1]["text/html"]
        assert last == {"text/plain": ""}
    assert cell(f"_ = coseg.fit({str(photos)!r}, method=Colours(), progress=id)") == []

    [(_, grid)] = cell("results")
    assert grid["text/html"].count('src="data:image/jpeg;base64,/9j/') == 7
    for result in ("results[0]", "model.predict(results[0].source.read_bytes())"):
        [(_, shown)] = cell(result)
        overlay = Image.open(io.BytesIO(base64.b64decode(shown["image/jpeg"])))
        assert overlay.getpixel((40, 60)) == pytest.approx((230, 0, 0), abs=5)


def test_the_grid_has_the_doubtful_first_and_names_stay_text(photos):
    (photos / "bad&.png").touch()
    results = coseg.segment(photos, method="colours")
    many = [dataclasses.replace(results[0], path=f"<{n}>", confidence=-n) for n in range(50)]
    grid = dataclasses.replace(results, images=(*many, results[-1]))._repr_html_()
    assert re.findall(r"<figcaption>&lt;(\d+)&gt;", grid) == [
        str(49 - n) for n in range(MOST_SHOWN)
    ]
    assert "2 more are not shown" in grid
    assert "Failed: bad&amp;.png (the file is empty" in grid
    assert results[-1]._repr_jpeg_() is None
