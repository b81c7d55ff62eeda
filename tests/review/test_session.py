import json
import os
import shutil
import threading

import numpy as np
import pytest

import coseg
from coseg.core.errors import CosegError
from coseg.core.prompts import BoxPrompt, Point, Stroke
from coseg.pipeline import engine
from coseg.pipeline.results import Results
from coseg.store.corrections import load_corrections
from tests.colours import BLUE, RED, STRIPE, Colours, paint, settled, squares, write_photo

BOTH, ONLY_RED, NEITHER = (True, True), (True, False), (False, False)
OFF_BLUE = {"type": "point", "x": 120, "y": 60, "is_object": False}


def changed(session):
    return [photo["id"] for photo in settled(session)["photos"] if photo["changed"]]


def save(session):
    session.save()
    assert settled(session)["status"]["error"] is None
    return Results.load(session.out)


def masks(results):
    return [squares(result.mask) for result in results]


def test_a_click_changes_its_group_and_no_other(session, out):
    session.draw(1, Point(*BLUE, False))
    assert changed(session) == [0, 1, 2, 3, 4]
    assert [session.outline(index)["path"].count("M") for index in (1, 4, 5)] == [1, 1, 2]
    assert masks(Results.load(out)) == [BOTH] * 7


def test_saving_gives_what_a_new_run_would(session, run, out):
    session.draw(1, Point(*BLUE, False))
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
    session.draw(1, Point(*BLUE, False))
    corrected = load_corrections(out)
    assert session.undo()["id"] == 1
    assert (changed(session), load_corrections(out)) == ([], {})
    session.redo()
    assert (changed(session), load_corrections(out)) == ([0, 1, 2, 3, 4], corrected)
    with pytest.raises(CosegError, match="nothing to redo"):
        session.redo()


def test_a_saved_correction_can_be_undone(session):
    session.draw(1, Point(*BLUE, False))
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
    session.draw(1, Point(*BLUE, False))
    session.close()
    later = review()
    assert changed(later) == [0, 1, 2, 3, 4]
    assert settled(later)["photos"][1]["prompts"] == [OFF_BLUE]
    later.close()
    assert masks(run())[:5] == [ONLY_RED] * 5
    assert settled(review())["status"]["unsaved"] == 0


def test_corrections_of_photos_that_are_gone_are_kept(session, photos, run, review, out):
    session.draw(6, Point(*BLUE, False))
    session.close()
    (photos / "b/6.png").unlink()
    run()
    review().draw(0, Point(*RED, True))
    entries = json.loads((out / "corrections.json").read_text())["corrections"]
    assert [entry["path"] for entry in entries] == ["b/6.png", "a/0.png"]


def test_correct_freezes_the_mask_on_show_and_teaches_nothing(session):
    session.draw(1, Point(*BLUE, False))
    settled(session)
    session.freeze(2, is_absent=False)
    session.reset(1)
    assert masks(save(session))[:5] == [BOTH, BOTH, ONLY_RED, BOTH, BOTH]


def test_a_correction_never_changes_a_photo_that_has_its_own(session):
    session.draw(2, Stroke(((0, 0),), 1, True))
    session.draw(1, Point(*BLUE, False))
    settled(session)
    session.draw(3, Point(*RED, True))
    session.reset(1)
    assert masks(save(session))[:5] == [BOTH, BOTH, BOTH, ONLY_RED, BOTH]


def test_a_changed_photo_shows_its_old_mask_and_can_keep_it(session):
    old = session.outline(3)["path"]
    session.draw(1, Point(*BLUE, False))
    assert [each["id"] for each in settled(session)["photos"] if each["taught"]] == [0, 2, 3, 4]
    assert session.outline(3)["before"] == old != session.outline(3)["path"]
    assert session.keep(3)["outline"]["path"] == old
    assert masks(save(session))[:5] == [ONLY_RED, ONLY_RED, ONLY_RED, BOTH, ONLY_RED]


@pytest.mark.parametrize("method", ["colours", "deaf"])
def test_strokes_are_exact_and_stay_in_their_photo(run, review, method):
    expected = run(method=method)[1].mask
    session = review()
    session.draw(1, Stroke((BLUE,), 70, False))
    session.draw(1, Stroke(((3, 7), (9, 7)), 1, True))
    expected[:, 80:], expected[7, 3:10] = False, True
    assert changed(session) == [1]
    assert np.array_equal(save(session)[1].mask, expected)


def test_thawing_brings_the_points_back(session):
    shown = session.draw(1, Point(*BLUE, False))["outline"]["path"]
    session.freeze(1, is_absent=True)
    photo = settled(session)["photos"][1]
    assert (photo["status"], photo["frozen"]) == ("absent", True)
    assert session.thaw(1)["outline"]["path"] == shown
    photo = settled(session)["photos"][1]
    assert (photo["status"], photo["prompts"], photo["frozen"]) == ("found", [OFF_BLUE], False)


def test_taking_back_the_only_point_leaves_no_correction(session, out):
    session.draw(1, Point(*BLUE, False))
    session.withdraw(1, Point(*BLUE, False))
    assert (changed(session), load_corrections(out)) == ([], {})


def test_a_point_of_the_run_stays_withdrawn_in_the_next(run, review):
    run(exclude=[(1, *BLUE)])
    session = review()
    session.draw(1, Stroke(((0, 0),), 1, True))
    session.withdraw(1, Point(*BLUE, False))
    assert masks(saved := save(session)) == [BOTH] * 7
    assert saved[1].mask[0, 0]
    session.close()
    assert masks(run(exclude=[(1, *BLUE)])) == [BOTH] * 7


def test_the_page_and_the_options_give_the_same_masks(session, photos):
    session.draw(1, Point(*BLUE, False))
    given = coseg.segment(photos, groups=True, method="colours", exclude=[(1, *BLUE)])
    assert [each.png for each in save(session)] == [each.png for each in given]


def test_a_box_brings_back_an_absent_photo(session):
    session.freeze(1, is_absent=True)
    session.draw(1, BoxPrompt(15, 35, 65, 85))
    assert masks(save(session))[:3] == [BOTH, ONLY_RED, BOTH]


def test_copies_share_a_correction(photos, run, review):
    shutil.copy(photos / "a/0.png", photos / "b/copy.png")
    run()
    session = review()
    session.draw(0, Point(*BLUE, False))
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
        session.draw(0, Point(*RED, True))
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
    session.draw(1, Point(*BLUE, False))
    assert changed(session) == [1]
    assert masks(save(session)) == [BOTH, ONLY_RED] + [BOTH] * 5


def test_a_click_is_answered_during_a_fit_and_the_newest_wins(session, monkeypatch):
    session.draw(0, Point(*RED, True))
    settled(session)
    entered, release, fit = threading.Event(), threading.Event(), Colours.fit

    def held(*arguments):
        entered.set()
        release.wait(60)
        return fit(*arguments)

    monkeypatch.setattr(Colours, "fit", held)
    session.draw(1, Point(*RED, False))
    assert entered.wait(60)
    session.undo()
    assert session.draw(2, Point(*BLUE, False))["outline"]["path"].count("M") == 1
    release.set()
    settled(session)
    assert [session.outline(index)["path"].count("M") for index in range(5)] == [2, 1, 1, 1, 1]


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_the_page_shows_what_is_then_saved(session, seed):
    random = np.random.default_rng(seed)
    actions = [
        lambda index: session.draw(index, Point(*BLUE, False)),
        lambda index: session.draw(index, Point(*RED, True)),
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
    session.draw(1, Point(*BLUE, False))
    assert changed(session) == [0, 1, 2, 4]
    session.save()
    assert message in settled(session)["status"]["error"]
    assert masks(Results.load(out)) == [BOTH] * 7
    session.draw(5, Point(*BLUE, False))
    session.save()
    assert message in settled(session)["photos"][3]["error"]
    assert masks(Results.load(out)) == [BOTH] * 5 + [ONLY_RED] * 2


def test_a_changed_photo_is_noticed_even_if_the_results_are_newer(run, review, photos, out):
    run()
    write_photo(photos / "a/3.png", 9)
    later = (photos / "a/3.png").stat().st_mtime + 60  # As after a save of another group.
    os.utime(out / "results.json", (later, later))
    with pytest.raises(CosegError, match="has changed"):
        review().draw(3, Point(*BLUE, False))


def test_a_failed_photo_is_listed_and_does_not_stop_a_save(photos, run, review):
    (photos / "a/9.png").write_bytes(b"")
    run()
    session = review()
    with pytest.raises(CosegError, match="empty"):
        session.freeze(5, is_absent=True)
    session.draw(1, Point(*BLUE, False))
    assert save(session)[5].status == "failed"


def test_a_review_keeps_out_runs_and_other_reviews(session, run, review, out):
    for second in (lambda: run(method="deaf"), review, lambda: Results.load(out).save(out)):
        with pytest.raises(CosegError, match=rf"in use by `coseg review` \(process {os.getpid()} "):
            second()
    session.draw(1, Point(*BLUE, False))
    assert save(session).method == "colours"


def test_a_fault_in_the_background_reaches_the_page(run, review, tmp_path):
    run(groups=False, save_model=tmp_path / "model.npz")
    run(model=tmp_path / "model.npz")
    (tmp_path / "model.npz").unlink()
    session = review()
    for index in (1, 2):  # A correction clears the message, which must come back.
        session.draw(index, Point(*BLUE, False))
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
    session.thaw(1)
    session.draw(1, Point(*BLUE, False))
    clicked = save(session)[1].mask
    assert not clicked[45:75, 105:135].any()
    assert np.array_equal(clicked[:, :95], STRIPE[:, :95])
    session.undo()
    session.reset(1)
    assert masks(save(session)) == [BOTH] * 7
    session.undo()
    assert np.array_equal(save(session)[1].mask, STRIPE)
