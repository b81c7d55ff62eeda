"""Real folders through the command line, with a method so plain that every mask is known."""

import errno
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from coseg.core.prediction import Prediction
from coseg.io.decode import upright_size
from coseg.methods import registry
from coseg.methods.base import Method
from tests.exports.runs import MASK, files, photograph, pixels
from tests.io.samples import encoded, png_header, save

PICTURE = photograph(MASK)
posix = pytest.mark.skipif(os.name == "nt", reason="Windows forbids such names and links")


@dataclass(frozen=True)
class Redness:
    mask: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Red(Method):
    """The object is whatever is at least as red as it is blue."""

    name, features_type, model_type = "consensus", Redness, Redness
    pixels, feature_key = 30_000, "red"

    def describe(self, picture):
        return Redness(picture[..., 0] >= picture[..., 2])

    def fit(self, sample, parallel):
        return sample[0], [self.predict(None, features) for features in sample]

    def predict(self, model, features):
        return Prediction.of(features.mask, 1.0)


@pytest.fixture
def coseg(command, monkeypatch, tmp_path):
    """Run a command in `tmp_path`, and give its exit status and messages."""
    monkeypatch.setitem(registry.METHODS, "consensus", "tests.test_messy_folders:Red")
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status, output, messages = command(*arguments)
        assert output == ""
        return status, messages

    return call


def photos(*names):
    for name in names:
        save(Path("photos", name), PICTURE, format="PNG")


def images(out="out"):
    return {
        each["path"]: each for each in json.loads(Path(out, "results.json").read_bytes())["images"]
    }


def agreement(mask_file):
    return ((pixels(mask_file) > 0) == MASK).mean()


def test_odd_names_and_files_that_are_no_photos(coseg):
    masks = {
        "UPPER.JPG": "UPPER.png",
        "no extension": "no extension.png",
        "twin.jpg": "twin.jpg.png",
        "Twin.png": "Twin.png.png",
        "ünï/深い/a [red]b.tiff": "ünï/深い/a [red]b.png",
    }
    photos(*masks, ".hidden.jpg", "._UPPER.JPG", ".cache/a.jpg", "raw.NEF")
    Path("photos/notes.txt").write_text("notes")
    save(Path("photos/blue.png"), photograph(MASK & False))

    for out in ("photos/out", "photos/out", "photos/second"):
        status, messages = coseg("run", "photos", "-o", out)
        assert status == 0
        assert "5 found, 1 absent, 0 failed, 2 skipped" in messages
        assert "raw.NEF: camera RAW is not supported" in messages
        assert files(Path(out, "masks")) == {*masks.values(), "blue.png"}
        assert all(agreement(Path(out, "masks", name)) > 0.99 for name in masks.values())
        status, messages = coseg("export", out, "--to", "cutout", "-o", "photos/cutouts")
        assert status == 0
        assert "no object was found: blue.png" in messages


def test_a_bad_file_fails_alone(coseg):
    photos("good.png")
    jpeg = encoded(Image.fromarray(PICTURE), "JPEG")
    bad = {
        "cut.jpg": (jpeg[: len(jpeg) // 2], "incomplete"),
        "empty.jpg": (b"", "empty"),
        "page.jpg": (b"<html>Not found</html>", "not in a supported format"),
        "huge.png": (png_header(16_000, 16_000), "250 megapixels"),
    }
    for name, (content, _) in bad.items():
        Path("photos", name).write_bytes(content)
    Path("photos/trailer.jpg").write_bytes(jpeg + b"a motion photo's video")
    for name, size in {
        "dot.png": (1, 1),
        "strip.png": (60_000, 1),
        "pole.png": (2, 40_000),
    }.items():
        Image.new("RGB", size, "red").save(Path("photos", name))

    status, messages = coseg("run", "photos", "-o", "out")
    assert status == 1
    assert "5 found, 0 absent, 4 failed, 0 skipped" in messages
    for name, (_, cause) in bad.items():
        assert f"Failed {name}: " in messages
        assert images()[name]["mask"] is None
        assert cause in images()[name]["error"]
    assert pixels("out/masks/strip.png").shape == (1, 60_000)

    status, messages = coseg("export", "out", "--to", "colmap", "-o", "colmap")
    assert (status, Path("colmap").exists()) == (2, False)
    assert all(name in messages for name in bad)
    status, messages = coseg("export", "out", "--to", "coco", "-o", "coco")
    assert status == 0
    assert all(name in messages for name in bad)


def test_masks_are_upright_and_transparency_is_background(coseg):
    for orientation in range(1, 9):
        save(Path(f"photos/{orientation}.jpg"), PICTURE, orientation, quality=95)
    save(Path("photos/clear.png"), np.dstack([photograph(MASK | True), MASK * np.uint8(255)]), 6)
    assert coseg("run", "photos", "-o", "out")[0] == 0
    assert [agreement(Path("out", each["mask"])) > 0.99 for each in images().values()] == [True] * 9


def test_every_whole_file_of_the_corpus_gives_a_mask_of_its_upright_size(coseg, shared):
    pytest.importorskip("pillow_heif")
    paths = [path for path in (shared / "formats").glob("*/*") if path.name != "200MP.heic"]
    status, _ = coseg("run", *paths, "-o", "out")
    assert (status, len(images())) == (1, 82)
    for path, image in images().items():
        if path == "pillow/ultrahdr.jpg":
            assert image["status"] == "failed"
        else:
            assert upright_size(Path("out", image["mask"])) == upright_size(
                shared / "formats" / path
            )


def test_a_rerun_replaces_only_its_own_files(coseg):
    photos("a.jpg", "breaks.jpg", "sub/goes.jpg")
    coseg("run", "photos", "-o", "out")
    Path("out/masks/mine.png").write_text("mine")
    Path("photos/breaks.jpg").write_bytes(b"")
    shutil.rmtree("photos/sub")
    photos("a.png")
    assert coseg("run", "photos", "-o", "out")[0] == 1
    assert {path.name for path in Path("out/masks").iterdir()} == {
        "a.jpg.png",
        "a.png.png",
        "mine.png",
    }

    photos("mine.jpg")
    status, messages = coseg("run", "photos", "-o", "out")
    assert (status, "mine.png is in the way" in messages) == (2, True)
    assert Path("out/masks/mine.png").read_text() == "mine"


@pytest.mark.parametrize(
    ("source", "out"),
    [("photos", "photos"), ("photos", "."), ("photos", "photos/a.png"), ("out/masks", "out")],
)
def test_no_input_is_overwritten(coseg, source, out):
    photos("a.png")
    coseg("run", "photos", "-o", "out")
    before = {name: Path(name).read_bytes() for name in files(Path())}
    status, messages = coseg("run", source, "-o", out)
    assert (status, messages.count("\n")) == (2, 1)
    assert before == {name: Path(name).read_bytes() for name in files(Path())}


@pytest.mark.parametrize("arguments", [["run", "photos"], ["export", "out", "--to", "cutout"]])
def test_a_full_or_locked_disk_gives_one_line(coseg, monkeypatch, arguments):
    photos("a.png", "b.png", "c.png")
    coseg("run", "photos", "-o", "out")
    write_bytes = Path.write_bytes

    def fill_up(path, data):
        if len(data) > 500:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    status, messages = coseg(*arguments, "-o", "full")
    assert (status, messages.count("\n"), "No space left" in messages) == (2, 1, True)

    monkeypatch.setattr(
        os, "access", lambda _, mode: not mode & os.W_OK
    )  # Permissions do not bind root.
    status, messages = coseg(*arguments, "-o", "locked")
    assert (status, messages.count("\n"), "cannot be written" in messages) == (2, 1, True)


@posix
def test_links(coseg):
    photos("a.png")
    for name, target in {"loop": ".", "b.png": "a.png", "broken.png": "gone.png"}.items():
        Path("photos", name).symlink_to(target)
    assert "2 found, 0 absent, 1 failed, 0 skipped" in coseg("run", "photos", "-o", "out")[1]


@posix
def test_names_stay_text(coseg):
    names = ['<b>"x" & y.png', "[bold]{0}%s.png", "\x1b[31m\n.png", "back\\slash #?.png"]
    if sys.platform == "linux":
        names.append(os.fsdecode(b"latin-1 caf\xe9.png"))
    photos(*names)
    for name in names:
        save(Path("photos", f"no {name}"), photograph(MASK & False))
    assert coseg("run", "photos", "-o", "out")[0] == 0
    assert set(names) < set(images())
    assert '<b>"x"' not in Path("out/report.html").read_text()
    for to in ("cutout", "colmap", "coco"):
        status, messages = coseg("export", "out", "--to", to, "-o", to)
        assert status == 0
        assert "no [bold]{0}%s.png" in messages
        assert "\x1b" not in messages


def test_a_name_at_the_limit_of_length(coseg):
    long = "x" * 250
    photos(f"{long}.jpeg", f"{long}.tiff", "a.png")
    assert coseg("run", "photos", "-o", "out")[0] == 0
    assert len(files(Path("out/masks"))) == 3
