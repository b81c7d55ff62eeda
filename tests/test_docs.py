"""The docs' examples run, and their links lead somewhere."""

import io
import json
import re
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import Mock

import pytest
from PIL import Image
from skimage import data

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    """The language and the text of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture
def readers_folder(cups, tmp_path, monkeypatch):
    """What the examples take for granted: ``photos`` a, b and c, their ``truth``, and ``more``."""
    monkeypatch.chdir(tmp_path)
    for folder, suffix in (("photos", "jpg"), ("truth", "png")):
        Path(folder).mkdir()
        for name, file in zip("abc", sorted((cups / folder).iterdir()), strict=False):
            with Image.open(file) as image:
                image.save(f"{folder}/{name}.{suffix}")
    shutil.copytree("photos", "more")
    # The reader of `coseg review` presses Ctrl-C at once.
    review = sys.modules["coseg.cli.review"]
    monkeypatch.setattr(review, "time", Mock(sleep=Mock(side_effect=KeyboardInterrupt)))
    monkeypatch.setattr(review, "launch", Mock())


@pytest.fixture
def scheduler():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, processes=False, dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def shell(command, request):
    """Runs a line if it calls coseg. A benchmark takes minutes, so it need only exist."""

    def run(line):
        match shlex.split(line, comments=True):
            case ["coseg", *arguments]:
                if "--scheduler" in arguments:
                    position = arguments.index("--scheduler") + 1
                    arguments[position] = request.getfixturevalue("scheduler")
                status, _, messages = command(*arguments)
                assert status == 0, f"{line}\n{messages}"
            case ["python", "-m", module, *_]:
                assert find_spec(module), line

    return run


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, readers_folder, shell):
    """A page's blocks run in order, in one folder."""
    for language, code in examples(page):
        if language == "python":
            if "import supervision" in code:
                pytest.importorskip("supervision")
            exec(code, {})
        elif language == "json":
            json.loads(code)
        else:
            for line in code.splitlines():
                shell(line)


def test_the_service_answers(readers_folder):
    service = {}
    for language, code in examples(ROOT / "docs/tasks/service.md"):
        if language == "python":
            exec(code, service)

    def post(content):
        upload = {"photo": (io.BytesIO(content), "upload")}
        return service["app"].test_client().post("/cutout", data=upload)

    cutout = Image.open(io.BytesIO(post(Path("photos/b.jpg").read_bytes()).data))
    with Image.open("truth/b.png") as truth:
        size = truth.crop(truth.getbbox()).size
    assert (cutout.mode, cutout.size) == ("RGBA", pytest.approx(size, abs=8))
    Image.fromarray(data.stereo_motorcycle()[0]).save(other := io.BytesIO(), "JPEG")
    assert post(other.getvalue()).status_code == 422
    refusal = post(b"no photo")
    assert (refusal.status_code, "cannot be read" in refusal.json["error"]) == (400, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
