import json
import os
import shutil
import threading

import numpy as np
import pytest

from coseg.core.errors import CosegError
from coseg.core.prompts import Point
from coseg.pipeline import engine
from coseg.pipeline.results import Results
from coseg.store.corrections import load_corrections
from tests.colours import BLUE, RED, STRIPE, Colours, paint, settled, squares, write_photo

BOTH, ONLY_RED, NEITHER = (True, True), (True, False), (False, False)


def changed(session):
    return [photo["id"] for photo in settled(session)["photos"] if photo["changed"]]


def save(session):
    session.save()
    assert settled(session)["status"]["error"] is None
    return Results.load(session.out)


def masks(results):
    return [squares(result.mask) for result in results]


def test_a_click_changes_its_group_and_no_other(session, out):
    session.point(1, *BLUE, is_object=False)
    assert changed(session) == [0, 1, 2, 3, 4]
    assert [session.outline(index)["path"].count("M") for index in (1, 4, 5)] == [1, 1, 2]
    assert masks(Results.load(out)) == [BOTH] * 7


def test_saving_gives_what_a_new_run_would(session, run, out):
    session.point(1, *BLUE, is_object=False)
    untouched = (out / "masks/b/5.png").stat().st_mtime_ns
    saved = save(session)
    assert masks(saved) == [ONLY_RED] * 5 + [BOTH] * 2
    assert (out / "masks/b/5.png").stat().st_mtime_ns == untouched
    assert "Corrected" in (out / "report.html").read_text()
    assert changed(session) == []
    assert settled(session)["status"]["unsaved"] == 0

    files = {name: (out / name).read_bytes() for name in saved.files()}
    session.close()
    again = run()
    assert files == {name: (out / name).read_bytes() for name in again.files()}
    assert (saved.images, saved.learned) == (again.images, again.learned)


def test_saving_renews_only_the_notices_of_corrected_groups(photos, run, review):
    write_photo(photos / "c/7.png", 7)
    write_photo(photos / "d/8.png", 8)
    assert [notice[0] for notice in run().notices] == ["c", "d"]
    session = review()
    session.freeze(7, is_absent=False)
    assert [notice[0] for notice in save(session).notices] == ["d"]


def test_undo_and_redo_reach_the_file_and_the_group(session, out):
    session.point(1, *BLUE, is_object=False)
    corrected = load_corrections(out)
    assert session.undo()["id"] == 1
    assert (changed(session), load_corrections(out)) == ([], {})
    session.redo()
    assert (changed(session), load_corrections(out)) == ([0, 1, 2, 3, 4], corrected)
    with pytest.raises(CosegError, match="nothing to redo"):
        session.redo()


def test_a_saved_correction_can_be_undone(session):
    session.point(1, *BLUE, is_object=False)
    save(session)
    session.undo()
    assert changed(session) == [0, 1, 2, 3, 4]
    assert masks(save(session)) == [BOTH] * 7


@pytest.mark.parametrize("method", ["colours", "deaf"])
def test_a_refit_takes_the_sample_that_a_run_would(photos, run, review, method):
    for number in range(7):
        shutil.copy(next(photos.glob(f"?/{number}.png")), photos / f"copy{number}.png")
    run(method=method, groups=False)
    session = review()
    for index in range(3):
        session.freeze(index, is_absent=True)
    save(session)
    session.undo()
    settled(session)
    board = session.board
    expected = engine.fit(board.job.method, [state.photo for state in board.states])
    assert board.fits["photos"].predictions.keys() == expected.predictions.keys()


def test_corrections_outlast_the_session(session, review, run):
    session.point(1, *BLUE, is_object=False)
    session.close()
    later = review()
    assert changed(later) == [0, 1, 2, 3, 4]
    assert settled(later)["photos"][1]["exclude"] == (BLUE,)
    later.close()
    assert masks(run())[:5] == [ONLY_RED] * 5
    assert settled(review())["status"]["unsaved"] == 0


def test_corrections_of_photos_that_are_gone_are_kept(session, photos, run, review, out):
    session.point(6, *BLUE, is_object=False)
    session.close()
    (photos / "b/6.png").unlink()
    run()
    review().point(0, *RED, is_object=True)
    entries = json.loads((out / "corrections.json").read_text())["corrections"]
    assert [entry["path"] for entry in entries] == ["b/6.png", "a/0.png"]


def test_correct_freezes_the_mask_on_show_and_teaches_it(session):
    session.point(1, *BLUE, is_object=False)
    settled(session)
    session.freeze(2, is_absent=False)
    session.reset(1)
    assert masks(save(session))[:5] == [ONLY_RED] * 5
    session.point(3, *RED, is_object=False)
    assert masks(save(session))[:5] == [NEITHER, NEITHER, ONLY_RED, NEITHER, NEITHER]


def test_thawing_brings_the_points_back(session):
    session.point(1, *BLUE, is_object=False)
    session.freeze(1, is_absent=True)
    photo = settled(session)["photos"][1]
    assert (photo["status"], photo["exclude"], photo["frozen"]) == ("absent", (), True)
    session.thaw(1)
    photo = settled(session)["photos"][1]
    assert (photo["status"], photo["exclude"], photo["frozen"]) == ("found", (BLUE,), False)


def test_a_click_replaces_the_point_under_it(session, out):
    session.point(1, *BLUE, is_object=False)
    session.point(1, BLUE[0] + 1, BLUE[1], is_object=True)
    assert list(load_corrections(out).values()) == [(Point(BLUE[0] + 1, BLUE[1], True),)]


def test_copies_share_a_correction(photos, run, review):
    shutil.copy(photos / "a/0.png", photos / "b/copy.png")
    run()
    session = review()
    session.point(0, *BLUE, is_object=False)
    assert changed(session) == list(range(8))


def test_absent_overrules_no_absent(run, review):
    run(no_absent=True)
    session = review()
    session.freeze(0, is_absent=True)
    assert settled(session)["photos"][0]["status"] == save(session)[0].status == "absent"


def test_a_method_without_hints_can_be_marked(run, review):
    run(method="deaf")
    session = review()
    with pytest.raises(CosegError, match="takes no clicks"):
        session.point(0, *RED, is_object=True)
    session.freeze(0, is_absent=True)
    assert changed(session) == [0]
    assert masks(save(session)) == [NEITHER] + [BOTH] * 6
    session.undo()
    assert changed(session) == [0]
    assert masks(save(session)) == [BOTH] * 7


def test_with_a_saved_model_a_click_changes_one_photo(run, review, tmp_path):
    run(groups=False, save_model=tmp_path / "model.npz")
    run(model=tmp_path / "model.npz")
    session = review()
    session.point(1, *BLUE, is_object=False)
    assert changed(session) == [1]
    assert masks(save(session)) == [BOTH, ONLY_RED] + [BOTH] * 5


def test_a_click_is_answered_during_a_fit_and_the_newest_wins(session, monkeypatch):
    session.point(0, *RED, is_object=True)
    settled(session)
    entered, release, fit = threading.Event(), threading.Event(), Colours.fit

    def held(*arguments):
        entered.set()
        release.wait(60)
        return fit(*arguments)

    monkeypatch.setattr(Colours, "fit", held)
    session.point(1, *RED, is_object=False)
    assert entered.wait(60)
    session.undo()
    assert session.point(2, *BLUE, is_object=False)["outline"]["path"].count("M") == 1
    release.set()
    settled(session)
    assert {session.outline(index)["path"].count("M") for index in range(5)} == {1}


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_the_page_shows_what_is_then_saved(session, seed):
    random = np.random.default_rng(seed)
    actions = [
        lambda index: session.point(index, *BLUE, is_object=False),
        lambda index: session.point(index, *RED, is_object=True),
        lambda index: session.freeze(index, is_absent=True),
        lambda index: session.freeze(index, is_absent=False),
        lambda index: session.save(),
        session.thaw,
        session.reset,
    ]
    for _ in range(20):
        random.choice(actions)(int(random.integers(7)))
    statuses = [photo["status"] for photo in settled(session)["photos"]]
    shown = [session.outline(index)["path"] for index in range(7)]
    assert [result.status for result in save(session)] == statuses
    assert [session.outline(index)["path"] for index in range(7)] == shown


def test_a_moved_folder_is_refused_at_the_start(run, review, photos):
    run()
    photos.rename(photos.with_name("elsewhere"))
    with pytest.raises(CosegError, match=r"0\.png has moved.*Put it back"):
        review()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [(lambda file: file.unlink(), "has moved"), (lambda file: write_photo(file, 9), "has changed")],
)
def test_a_lost_photo_is_named_and_keeps_its_mask(session, photos, out, spoil, message):
    spoil(photos / "a/3.png")
    with pytest.raises(CosegError, match=message):
        session.outline(3)
    session.point(1, *BLUE, is_object=False)
    assert changed(session) == [0, 1, 2, 4]
    session.save()
    assert message in settled(session)["status"]["error"]
    assert masks(Results.load(out)) == [BOTH] * 7


def test_a_changed_photo_is_noticed_even_if_the_results_are_newer(run, review, photos, out):
    run()
    write_photo(photos / "a/3.png", 9)
    later = (photos / "a/3.png").stat().st_mtime + 60  # As after a save of another group.
    os.utime(out / "results.json", (later, later))
    with pytest.raises(CosegError, match="has changed"):
        review().point(3, *BLUE, is_object=False)


def test_a_failed_photo_is_listed_and_does_not_stop_a_save(photos, run, review):
    (photos / "a/9.png").write_bytes(b"")
    run()
    session = review()
    with pytest.raises(CosegError, match="empty"):
        session.freeze(5, is_absent=True)
    session.point(1, *BLUE, is_object=False)
    assert save(session)[5].status == "failed"


def test_a_review_keeps_out_runs_and_other_reviews(session, run, review, out):
    for second in (lambda: run(method="deaf"), review, lambda: Results.load(out).save(out)):
        with pytest.raises(CosegError, match=rf"in use by `coseg review` \(process {os.getpid()} "):
            second()
    session.point(1, *BLUE, is_object=False)
    assert save(session).method == "colours"


def test_a_fault_in_the_background_reaches_the_page(run, review, tmp_path):
    run(groups=False, save_model=tmp_path / "model.npz")
    run(model=tmp_path / "model.npz")
    (tmp_path / "model.npz").unlink()
    session = review()
    session.point(1, *BLUE, is_object=False)
    assert "model.npz" in settled(session)["status"]["error"]


@pytest.mark.parametrize("is_open", [False, True])
def test_an_edited_mask_is_shown_and_outlasts_saves_and_undo(run, review, out, is_open):
    run(method="deaf")
    if not is_open:
        paint(out / "masks/a/1.png", STRIPE)
    session = review()
    if is_open:
        session.freeze(1, is_absent=True)
        paint(out / "masks/a/1.png", STRIPE)
    session.freeze(2, is_absent=True)
    assert np.array_equal(save(session)[1].mask, STRIPE)
    assert session.undo()["id"] == 2
    with pytest.raises(CosegError, match="nothing to undo"):
        session.undo()
    assert np.array_equal(save(session)[1].mask, STRIPE)
    assert [photo["id"] for photo in settled(session)["photos"] if photo["edited"]] == [1]


def test_only_a_reset_drops_an_edit(session, out):
    paint(out / "masks/a/1.png", STRIPE)
    with pytest.raises(CosegError, match="edited by hand"):
        session.point(1, *RED, is_object=True)
    with pytest.raises(CosegError, match="reset the photo first"):
        session.thaw(1)
    session.reset(1)
    assert masks(save(session)) == [BOTH] * 7
    session.undo()
    assert np.array_equal(save(session)[1].mask, STRIPE)
