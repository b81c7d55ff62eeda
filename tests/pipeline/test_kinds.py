import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import data

import coseg
from benchmarks.sets import groups_of
from coseg.pipeline.naming import folder_names
from coseg.review.server import serve
from tests.colours import settled

QUICK = {"method": coseg.Consensus(quality="fast", patches=200)}


@pytest.fixture
def mixed(tmp_path):
    """Four photos each of a cup, a face and a cat, of which only the cats are in a folder."""
    sprites = {
        "cup": data.coffee()[20:390, 80:480],
        "face": data.astronaut()[30:165, 160:295],
        "cats/cat": data.chelsea()[:, 90:390],
    }
    y, x = np.ogrid[-1:1:150j, -1:1:150j]
    disc = Image.fromarray(x**2 + y**2 < 1)
    (tmp_path / "photos/cats").mkdir(parents=True)
    for name, sprite in sprites.items():
        for index, scene in enumerate((data.grass(), data.gravel(), data.brick(), data.moon())):
            picture = Image.fromarray(scene[:260, :320]).convert("RGB")
            picture.paste(
                ImageOps.fit(Image.fromarray(sprite), disc.size), (40 + 30 * index, 50), disc
            )
            picture.save(tmp_path / f"photos/{name}{index}.jpg")
    return tmp_path / "photos"


def kinds_of(results):
    return sorted(Counter((each.path[:-5], each.group) for each in results))


def test_a_mixed_folder_is_sorted_and_its_names_outlast_a_rerun_and_a_save(mixed, out, command):
    options = "--quality", "fast", "--set", "patches=200"
    status, _, message = command("run", mixed, "-o", out, *options, "--name", "cup2.jpg=<mug>")
    expected = [("cats/cat", "cats"), ("cup", "<mug>"), ("face", "kind-1")]
    assert (status, kinds_of(coseg.Results.load(out))) == (0, expected)
    assert "sorted into 3 kinds: <mug> (4), cats (4), kind-1 (4)" in message
    assert "<h3>&lt;mug&gt; " in (out / "report.html").read_text()

    with serve(out) as (_, session):
        session.freeze(0, is_absent=False)
        session.save()
        assert settled(session)["status"]["error"] is None
    shutil.copy(mixed / "cup0.jpg", mixed / "cup9.jpg")
    for only_new in (True, False):
        again = coseg.segment(mixed, out=out, only_new=only_new, **QUICK)
        assert kinds_of(again) == expected
        assert {each.status for each in again} == {"found"}


def test_a_model_holds_all_its_kinds(mixed, tmp_path):
    results = coseg.segment(mixed, save_model=tmp_path / "all.npz", **QUICK)
    applied = coseg.segment(mixed, model=tmp_path / "all.npz", **QUICK)
    for model in (coseg.Model.load(tmp_path / "all.npz"), coseg.fit(mixed, **QUICK)):
        for result, again in zip(results[::4], applied[::4], strict=True):
            predicted = model.predict(result.source)
            assert predicted.group == again.group == result.group
            assert np.array_equal(predicted.mask, result.mask)
            assert np.array_equal(again.mask, result.mask)


def test_groups_and_prompts_keep_a_folder_from_being_sorted(mixed):
    assert {each.group for each in coseg.segment(mixed, groups=True, **QUICK)} == {"cats", "photos"}
    prompted = coseg.segment(mixed, include=[("cup0.jpg", 115, 125)], **QUICK)
    assert {each.group for each in prompted} == {"photos"}


def test_a_shared_object_keeps_a_folder_whole_though_what_is_prominent_recurs_too(cups):
    pictures = [np.asarray(Image.open(each)) for each in sorted((cups / "photos").iterdir())]
    results = coseg.segment([*pictures, data.chelsea(), data.astronaut()], **QUICK)
    assert (results.sorting, results.notices) == (None, [])


def test_one_kind_keeps_a_mixed_folder_as_the_group_that_it_is(mixed):
    results = coseg.segment(mixed, kinds=1, no_absent=True, **QUICK)
    assert {each.group for each in results} == {"photos"}
    assert {each.kind for each in results[0].instances} == {"photos"}


def test_a_folder_of_one_object_can_be_named(cups, out):
    coseg.segment(cups / "photos", out=out, names={"rocket.png": "cup"}, **QUICK)
    assert {each.group for each in coseg.segment(cups / "photos", out=out, **QUICK)} == {"cup"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": 0}, "kinds must be auto or"),
        ({"kinds": "many"}, "kinds must be auto or"),
        ({"kinds": 2, "groups": True}, "Leave out --groups"),
        ({"kinds": 2, "method": "adaptive"}, "by the consensus method"),
        ({"names": {"a/9.png": "mug"}}, "not one of the photos"),
        ({"names": {"a/0.png": " "}}, "is empty"),
        ({"names": {("a/0.png", 1): "mug"}}, "wrong form"),
    ],
)
def test_a_mistake_is_explained_before_anything_is_written(photos, out, options, message):
    with pytest.raises(coseg.CosegError, match=message):
        coseg.segment(photos, out=out, **options)
    assert not out.exists()


def test_a_folder_names_only_a_kind_that_it_mostly_holds_and_is_mostly_made_of():
    kinds = {f"mugs/{k}": 0 for k in range(4)} | {"mugs/x": 1, "day/a": 1, "day/b": 2, "c": 3}
    assert folder_names(kinds) == {0: "mugs"}


def test_fruits_that_share_photos_are_told_apart_and_counted(shared, tmp_path):
    [group] = groups_of(shared / "data", "instances/fruits")
    photos, root = group.photos[:6], shared / "data/instances"
    truths = [np.asarray(Image.open(root / "kinds/fruits" / f"{p.stem}.png")) for p in photos]
    y, x = np.argwhere(truths[0] == 2)[400]

    results = coseg.segment(photos, kinds="auto", names={(0, x, y): "fig"})

    pairs = Counter(
        (each.kind, np.bincount(truth[each.mask]).argmax())
        for result, truth in zip(results, truths, strict=True)
        for each in result.instances
    )
    commonest = [max(pairs, key=lambda p: pairs[p] * (p[1] == true)) for true in (1, 2, 3)]
    assert (commonest[1][0], len({kind for kind, _ in commonest})) == ("fig", 3)
    assert sum(map(pairs.get, commonest)) >= 0.85 * sum(n for p, n in pairs.items() if p[1])
    (tmp_path / "ids").mkdir()
    for photo in photos:
        shutil.copy(root / "ids/fruits" / f"{photo.stem}.png", tmp_path / "ids")
    scores = coseg.evaluate(results, tmp_path / "ids", instances=tmp_path / "ids")
    assert scores.instances["fruits"] > 0.8


def test_an_object_with_many_parts_is_one_instance(shared):
    [group] = groups_of(shared / "data", "captures/blowtorch")
    assert [len(each.instances) for each in coseg.segment(group.photos[:5])] == [1] * 5
