import json

import numpy as np
import pytest
from PIL import Image

import coseg
from coseg.core.prompts import Point
from coseg.store.corrections import save_correction
from coseg.vision.scores import boundary_f, jaccard, pixel_accuracy
from tests.colours import BLUE


def grid(*rows):
    return np.array([[cell == "#" for cell in row] for row in rows])


def test_scores_of_small_grids():
    mask, truth, empty = grid("##..", "##.."), grid(".##.", ".##."), grid("....", "....")
    assert (jaccard(mask, truth), pixel_accuracy(mask, truth)) == (1 / 3, 1 / 2)
    assert (jaccard(empty, empty), boundary_f(empty, empty)) == (1, 1)
    assert (jaccard(empty, truth), boundary_f(empty, truth)) == (0, 0)


@pytest.mark.parametrize(("shift", "expected"), [(0, 1), (4, 1), (5, 0)])
def test_an_outline_counts_within_the_tolerance(shift, expected):
    columns = np.tile(np.arange(400), (300, 1))  # The diagonal is 500, so the tolerance is 4.
    assert boundary_f(columns < 200 + shift, columns < 200) == expected


@pytest.fixture
def truth(photos, out, tmp_path):
    """Both squares for group a, as the method finds them; only the red one for group b."""
    for result in coseg.segment(photos, out=out, method="colours", groups=True):
        mask = result.mask & ((np.arange(160) < 80) | (result.group == "a"))
        (tmp_path / "truth" / result.group).mkdir(parents=True, exist_ok=True)
        Image.fromarray(mask).save(tmp_path / "truth" / result.path)
    return tmp_path / "truth"


@pytest.mark.parametrize("form", ["0/1", "0/255", "palette", "double size"])
def test_photos_are_averaged_and_then_groups(command, out, truth, form):
    for file in truth.rglob("*.png"):
        values = np.asarray(Image.open(file)) * np.uint8(255 if form == "0/255" else 1)
        image = Image.fromarray(values.repeat(2, 0).repeat(2, 1) if "size" in form else values)
        if form == "palette":
            image.putpalette([0, 0, 0, 128, 0, 0])
        image.save(file)
    status, output, _ = command("evaluate", out, truth, "--json")
    scores = json.loads(output)
    assert (status, scores["groups"]["a"]["J"]) == (0, pytest.approx(1, abs=0.002))
    expected = {"J": 3 / 4, "P": 23 / 24, "error": 1 / 24, "F": 5 / 6}
    assert scores["overall"] == pytest.approx(expected, abs=0.002)


def test_a_missing_mask_counts_as_empty(out, truth):
    (out / "masks" / "a" / "0.png").unlink()
    (truth / "a" / "1.png").rename(truth / "a" / "9.png")
    evaluation = coseg.evaluate(out, truth)
    assert evaluation.groups["a"].j == pytest.approx(3 / 5)
    assert (evaluation.missing, evaluation.unscored) == (("a/0.png", "a/9.png"), ("a/1.png",))


def test_true_masks_that_do_not_match_are_refused(out, truth):
    with pytest.raises(coseg.CosegError, match=r"would be a/0\.png"):
        coseg.evaluate(out, truth / "a")
    Image.new("L", (120, 160)).save(truth / "a" / "0.png")
    with pytest.raises(coseg.CosegError, match="turned or cropped"):
        coseg.evaluate(out, truth)


def test_no_photo_is_scored_twice_or_taken_for_a_true_mask(photos, out, truth):
    expected = coseg.evaluate(out, truth).overall
    with pytest.raises(coseg.CosegError, match="holds only the photos"):
        coseg.evaluate(out, photos)
    for file in truth.rglob("*.png"):
        (photos / f"{file.relative_to(truth)}.png").write_bytes(file.read_bytes())
    assert coseg.evaluate(out, photos).overall == expected
    Image.new("L", (160, 120)).save(truth / "a" / "0.bmp")
    with pytest.raises(coseg.CosegError, match=r"Both a/0\.bmp and a/0\.png"):
        coseg.evaluate(out, truth)


def test_corrections_that_the_masks_do_not_follow_are_named(command, photos, out, truth):
    photo = coseg.Results.load(out)[0]
    for made_then_undone in ((Point(*BLUE, False),), ()):
        save_correction(out, photo.digest, photo.path, made_then_undone)
        assert "`coseg review`: 1, such as a/0.png" in command("evaluate", out, truth)[2]
        coseg.segment(photos, out=out, method="colours", groups=True)
        assert coseg.evaluate(out, truth).unsaved == ()


def test_a_set_of_inverted_masks_is_refused_but_one_close_up_is_not(out, truth):
    for count, file in enumerate(truth.rglob("*.png")):
        if count == 1:
            assert coseg.evaluate(out, truth).overall.j > 0.5
        Image.fromarray(~np.asarray(Image.open(file))).save(file)
    with pytest.raises(coseg.CosegError, match="invert the mask"):
        coseg.evaluate(out, truth)
