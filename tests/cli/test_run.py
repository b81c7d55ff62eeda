import json
import os
import re
import shlex
import subprocess
import sys

import pytest
from PIL import Image, ImageOps

import coseg
from coseg.methods.registry import METHODS, parse_method
from tests.colours import STRIPE, paint

MISTAKES = {
    "nowhere": "nowhere",
    "photos --set colour=3": "no parameter 'colour'. It has: backbone, patches, rounds",
    "photos --set rounds=many": "rounds must be a whole number",
    "photos --set rounds=0": "rounds of consensus must be from 1 to 20",
    "photos --set rounds": "needs a value",
    "photos --set backbone=huge": "one of small, base",
    "photos --method adaptive --quality best": "has no quality 'best'",
    "photos --method shape-transfer --device cuda": "has no device 'cuda'",
    "photos --method adaptive --include a/0.png:1,1": "takes no prompts",
    "photos --include a/0.png:160,5": "outside a/0.png, which is 160 wide",
    "photos --exclude a/0.png:-1,5": "outside a/0.png",
    "photos --include a/0.png:0.5,0.25": "Give whole pixels: 80,30",
    "photos --include a/9.png:1,1": "not one of the photos",
    "photos --include a/0.png": "PHOTO:X,Y",
    "photos --box a/0.png:1,1": "PHOTO:X0,Y0,X1,Y1",
    "photos --box a/0.png:5,5,161,20": "is empty or leaves a/0.png",
    "photos --include a/0.png:1,1 --exclude photos/a/0.png:1,1": "both included and excluded",
    "photos --example a/0.png": "PHOTO=MASK",
    "photos --example a/0.png=small.png": "is 8x6, but a/0.png is 160x120",
    "photos --example a/0.png=none.png": "none.png for a/0.png cannot be read",
    "photos --example a/0.png=inverse.png": "inverse.png for a/0.png is white along most of its",
    "photos --groups --save-model m.npz": "holds one group, and there are 2",
    "photos --save-model small.png": "exists and is not a coseg model",
    "photos --save-model small.png/m.npz": "cannot be written",
    "photos --model small.png": "is not a coseg model",
    "photos --model none.npz": "Cannot read none.npz",
    "photos --model m.npz --include a/0.png:1,1": "cannot take prompts",
    "photos --grups": "--groups",
}


@pytest.mark.parametrize("arguments", MISTAKES)
def test_a_mistake_is_explained_and_nothing_is_written(command, photos, monkeypatch, arguments):
    monkeypatch.chdir(photos.parent)
    Image.new("L", (8, 6)).save("small.png")
    ImageOps.expand(Image.new("L", (140, 100)), 10, "white").save("inverse.png")
    status, output, message = command("run", *shlex.split(arguments), "-o", "out")
    assert (status, output) == (2, "")
    assert MISTAKES[arguments] in message
    assert {each.name for each in photos.parent.iterdir()} == {"photos", "small.png", "inverse.png"}


def test_a_path_that_the_system_refuses_gives_one_line(command, photos):
    status, _, message = command("run", photos, "-o", photos.parent / ("x" * 300))
    assert (status, message.count("\n")) == (2, 1)


def test_onnx_runtime_is_told_to_report_nothing():
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    check = "import coseg, os; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    subprocess.run([sys.executable, "-c", check], env=environment, check=True)


def test_names_in_hints_may_hold_the_separators(command, photos, out, monkeypatch):
    monkeypatch.setitem(METHODS, "consensus", METHODS["colours"])
    (photos / "a" / "0.png").rename(photos / "x=1,2.png")
    Image.new("1", (160, 120), 1).save(mask := photos.parent / "m=1.png")
    hints = "--example", f"x=1,2.png={mask}", "--exclude", f"{photos / 'b' / '5.png'}:120,60"
    assert command("run", photos, "-o", out, *hints)[0] == 0
    images = json.loads((out / "results.json").read_text())["images"]
    assert {each["path"]: list(each["hints"]) for each in images if "hints" in each} == {
        "b/5.png": ["exclude"],
        "x=1,2.png": ["example"],
    }


def test_settings_become_typed_fields():
    method = parse_method("consensus", ["patches=500", "ridge = 1e-2", "backbone=base"])
    assert (method.patches, method.ridge, method.backbone) == (500, 0.01, "base")


@pytest.mark.parametrize("method", ["consensus", "shape-transfer", "adaptive"])
def test_every_method_saves_a_model_for_a_new_photo(command, photos, out, tmp_path, method):
    common = "-o", out, "--method", method
    learn = photos / "b", "--method", method, "-o", tmp_path / "learned"
    assert command("run", *learn, "--save-model", tmp_path / "model")[0] == 0
    assert command("run", photos / "a" / "0.png", *common, "--model", tmp_path / "model")[0] == 0
    assert [file.name for file in (out / "masks").iterdir()] == ["0.png"]
    with Image.open(out / "masks" / "0.png") as mask:
        assert mask.getbbox()


def test_the_demo_prints_its_accuracy_and_runs_again(command, out):
    for _ in range(2):
        status, _, message = command("demo", "-o", out)
        assert status == 0
        assert float(re.search(r"J = (\S+)", message)[1]) > 0.95
    assert str(out / "report.html") in message


def test_the_demo_does_not_replace_the_masks_of_a_real_run(command, photos, out):
    coseg.segment(photos, out=out, method="colours")
    before = sorted(out.rglob("*"))
    status, _, message = command("demo", "-o", out)
    assert (status, sorted(out.rglob("*"))) == (2, before)
    assert "holds the results of a run" in message


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "coseg", "run", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--groups" in done.stdout
    assert not re.search(r"\b(numpy|numba|cv2|PIL|flask|onnxruntime)\b", done.stderr)


def test_an_example_mask_among_the_photos_is_no_photo(command, photos, out, monkeypatch):
    monkeypatch.setitem(METHODS, "consensus", METHODS["colours"])
    paint(photos / "a/0-mask.png", STRIPE)
    command("run", photos, "-o", out)
    _, _, message = command("run", photos, "-o", out, "--example", f"a/0.png={photos}/a/0-mask.png")
    assert "Skipped a/0-mask.png: an example mask" in message
    assert "7 found, 0 absent" in message
    assert not (out / "masks/a/0-mask.png").exists()
    assert coseg.export(out, out.with_name("masks"), to="colmap").added == ()
