"""What a run owes to the one before it."""

import shutil

import pytest

import coseg
from coseg.methods.registry import METHODS
from coseg.store.folder import OwnedFolder
from tests.colours import BLUE, STRIPE, paint, squares, write_photo
from tests.exports.runs import files

NO_BLUE = {"exclude": [("a/0.png", *BLUE)]}


@pytest.fixture
def run(photos, out):
    def run(given=photos, **options):
        return coseg.segment(given, out=out, method="colours", **options)

    run()
    return run


def contents(out):
    return {name: (out / name).read_bytes() for name in files(out)}


def unplug_link(photos):
    (photos / "b/5.png").unlink()
    (photos / "b/5.png").symlink_to(photos / "nowhere")


def unplug_mount(photos):
    shutil.rmtree(photos / "b")
    (photos / "b").mkdir()


@pytest.mark.parametrize(
    "leave_out",
    [
        lambda photos: photos / "a/0.png",
        lambda photos: photos / "a",
        lambda photos: shutil.rmtree(photos / "b"),
        unplug_link,
        unplug_mount,
    ],
)
def test_masks_of_photos_that_may_still_exist_are_not_dropped(run, photos, out, leave_out):
    before, given = contents(out), leave_out(photos) or photos
    for write in (lambda: run(given), lambda: coseg.segment(given, method="deaf").save(out)):
        with pytest.raises(
            coseg.CosegError, match=r"cannot be read: .*b/5\.png.*delete their masks"
        ):
            write()
        assert contents(out) == before
    shutil.rmtree(out / "masks")
    assert run(given)[0].status == "found"


def test_a_drive_that_goes_during_a_run_takes_no_mask_along(
    run, photos, out, tmp_path, monkeypatch
):
    monkeypatch.setenv("COSEG_CACHE", str(tmp_path / "empty"))
    with pytest.raises(coseg.CosegError, match="cannot be read"):
        run(progress=lambda _: photos.exists() and photos.rename(tmp_path / "away"))
    assert len(files(out / "masks")) == 7


def test_a_rerun_ends_by_saying_what_it_changed(command, photos, out, monkeypatch):
    monkeypatch.setitem(METHODS, "consensus", METHODS["colours"])
    assert "Since" not in command("run", photos, "--groups", "-o", out)[2]
    write_photo(photos / "b/7.png", 7)
    (photos / "a/4.png").unlink()
    message = command("run", photos, "--groups", "-o", out, "--exclude", "a/0.png:120,60")[2]
    assert message.endswith("Since the last run: 1 new, 4 changed, 2 kept, 1 removed.\n")
    write_photo(photos / "a/8.png", 8)
    message = command("run", photos, "--groups", "-o", out, "--only-new")[2]
    assert message.endswith("Since the last run: 1 new, 0 changed, 7 kept.\n")


def test_only_new_leaves_finished_masks_and_still_learns_from_their_photos(run, photos, out):
    written = (out / "masks/a/0.png").stat().st_mtime_ns
    write_photo(photos / "c.png", 7)
    (out / "masks/b/6.png").unlink()
    results = run(only_new=True, **NO_BLUE)
    assert [squares(each.mask)[1] for each in results] == [True] * 6 + [False] * 2
    assert (out / "masks/a/0.png").stat().st_mtime_ns == written


def test_only_new_follows_photos_that_swap_names(run, photos):
    run(example={0: STRIPE})
    for old, new in (("0", "x"), ("1", "0"), ("x", "1")):
        (photos / f"a/{old}.png").rename(photos / f"a/{new}.png")
    assert [(each.mask == STRIPE).all() for each in run(only_new=True)[:2]] == [False, True]


def test_a_stopped_rerun_is_not_taken_for_finished_or_for_edits(run, out, tmp_path):
    def stop(_):
        if not squares(first.mask)[1]:
            raise KeyboardInterrupt

    first = run()[0]
    with pytest.raises(KeyboardInterrupt):
        run(**NO_BLUE, progress=stop)
    for use in (coseg.Results.load, lambda out: coseg.export(out, tmp_path / "x", to="colmap")):
        with pytest.raises(coseg.CosegError, match="was stopped"):
            use(out)
    paint(out / "masks/b/6.png", STRIPE)
    results = run(only_new=True)
    assert [squares(each.mask) for each in results] == [(True, True)] * 7
    assert [each.path for each in results if each.correction] == ["b/6.png"]
    assert coseg.export(out, tmp_path / "x", to="colmap").files


def test_a_second_run_is_refused_and_told_of_the_first(command, run, photos, out):
    with OwnedFolder(out).held("`coseg run`"):
        status, _, message = command("run", photos, "-o", out)
    assert (status, "is in use by `coseg run` (process" in message) == (2, True)
    assert run().changes.kept == 7
