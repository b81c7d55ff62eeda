"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNABLE = ["reference.md", "tasks/choose-the-object.md", "tasks/many-photos.md"]


@pytest.mark.parametrize("page", RUNNABLE)
def test_examples_run(page, cups, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, suffix in (("photos", "jpg"), ("truth", "png")):
        Path(folder).mkdir()
        for name, file in zip("abc", sorted((cups / folder).iterdir()), strict=False):
            with Image.open(file) as image:
                image.save(f"{folder}/{name}.{suffix}")
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL)
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(code, {})
        else:
            assert all(command(*shlex.split(line)[1:])[0] == 0 for line in code.splitlines())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
