"""Each test holds a thread at the worst moment, and acts meanwhile."""

import os
import shutil
import threading
from unittest.mock import Mock

import pytest

from coseg.core.errors import CosegError
from coseg.core.prompts import Point
from coseg.pipeline.results import Results
from coseg.review import saving
from coseg.store.folder import OwnedFolder
from tests.colours import BLUE, settled, squares, write_photo

BOTH, ONLY_RED = (True, True), (True, False)


class Gate:
    """Stops each thread that calls it, until it is opened."""

    def __init__(self):
        self._reached, self._opened = threading.Event(), threading.Event()

    def __call__(self):
        self._reached.set()
        assert self._opened.wait(60)

    def wait(self):
        assert self._reached.wait(60)

    def open(self):
        self._opened.set()


@pytest.fixture
def gate():
    return Gate()


def saved(session):
    session.save()
    status = settled(session)["status"]
    assert (status["error"], status["unsaved"]) == (None, 0)
    return [squares(result.mask) for result in Results.load(session.out)]


def test_a_save_can_start_as_soon_as_the_last_is_said_to_be_over(session, gate, monkeypatch):
    def linger(thread):
        run(thread)
        if thread.name == "coseg-save":
            gate()

    run = threading.Thread.run
    monkeypatch.setattr(threading.Thread, "run", linger)
    session.draw(1, Point(*BLUE, False))
    session.save()
    gate.wait()
    session.undo()
    try:
        assert saved(session) == [BOTH] * 7
    finally:
        gate.open()


def test_progress_that_comes_after_a_failed_save_does_not_revive_it(session, monkeypatch):
    reporters = []

    def fail(_job, _folder, _workers, progress, _keep):
        reporters.append(progress)
        raise CosegError("The disk is full.")

    monkeypatch.setattr(saving, "run_job", fail)
    session.draw(1, Point(*BLUE, False))
    session.save()
    settled(session)
    reporters[0](0.5)  # A run that fails in one group does not wait for the others.
    assert session.board.changes()["status"]["saving"] is None


def test_a_mask_that_a_save_has_just_replaced_is_not_shown_or_frozen(session, gate, monkeypatch):
    complete = Results.complete
    monkeypatch.setattr(Results, "complete", lambda *each: (gate(), complete(*each)))
    session.draw(1, Point(*BLUE, False))
    session.save()
    gate.wait()
    session.undo()
    settled(session, despite_saving=True)
    shown = session.outline(3)["path"]
    session.freeze(3, is_absent=False)
    gate.open()
    settled(session)
    assert shown.count("M") == 2
    assert saved(session) == [BOTH] * 7


def test_an_undo_after_a_half_written_save_is_still_to_be_saved(session, monkeypatch):
    def overflow(folder, name, data):
        if name == "masks/a/3.png":
            raise CosegError("The disk is full.")
        write(folder, name, data)

    write = OwnedFolder.write
    session.draw(1, Point(*BLUE, False))
    with monkeypatch.context() as patch:
        patch.setattr(OwnedFolder, "write", overflow)
        session.save()
        assert "full" in settled(session)["status"]["error"]
    session.undo()
    assert saved(session) == [BOTH] * 7


def test_the_next_review_finishes_a_save_that_was_stopped(session, review, out, monkeypatch):
    session.draw(1, Point(*BLUE, False))
    with monkeypatch.context() as patch:
        patch.setattr(Results, "complete", Mock(side_effect=CosegError("The disk is full.")))
        session.save()
        settled(session)
    session.undo()
    session.close()
    with pytest.raises(CosegError, match="was stopped"):
        Results.load(out)
    assert saved(review()) == [BOTH] * 7


@pytest.mark.parametrize("number", range(1, 5))
def test_a_changed_photo_is_never_cached_as_the_one_it_replaced(
    run, review, photos, out, tmp_path, monkeypatch, number
):
    run()
    file = photos / f"a/{number}.png"
    original = shutil.copy(file, tmp_path)
    write_photo(file, 190)  # Bright all over, so all of it would be the object.
    later = file.stat().st_mtime + 60  # As after a save of another group.
    os.utime(out / "results.json", (later, later))
    monkeypatch.setenv("COSEG_CACHE", str(tmp_path / "empty"))
    session = review()
    session.draw(0, Point(*BLUE, False))
    assert not settled(session)["photos"][number]["changed"]
    session.close()
    shutil.copy(original, file)
    assert not run()[number].mask[0, 0]
