"""Saving is the same run again, for the groups that were corrected."""

import dataclasses
import threading
from collections.abc import Callable, Collection
from functools import partial

from coseg.core.errors import CosegError
from coseg.core.workers import Workers
from coseg.pipeline.job import Job
from coseg.pipeline.results import Results
from coseg.pipeline.run import Progress, run_job
from coseg.review.board import Board
from coseg.store.folder import OwnedFolder


class Saver:
    """Saves in a thread of its own, and tells the board how far that has come."""

    def __init__(self, board: Board, folder: OwnedFolder, workers: Workers) -> None:
        self._board, self._folder, self._workers = board, folder, workers
        self._running: tuple[threading.Thread, Workers] | None = None
        self._lock = threading.Lock()  # Keeps `_running` in step with what the board says.

    @property
    def is_saving(self) -> bool:
        return self._running is not None

    def start(self, on_saved: Callable[[Results, set[str]], None]) -> None:
        """Save the corrected groups, unless a save is under way, and pass on results and groups."""
        groups = {group for group, unsaved in self._board.unsaved.items() if unsaved}
        workers = dataclasses.replace(self._workers)

        def save() -> None:
            with self._board.reporting():
                # A run would replace the mask of a photo that has changed, so its group must wait.
                faults = {name: fault for name in groups if (fault := self._board.fault_in(name))}
                if sound := groups - faults.keys():
                    on_saved(self._rewrite(sound, workers), sound)
                if faults:
                    name = min(faults)
                    raise CosegError(f"The group {name} was not saved. {faults[name]}")
            with self._lock:
                self._running = None
                self._board.announce(saving=None)

        with self._lock:
            if groups and not self._running:
                self._board.announce(saving=0, error=None)
                thread = threading.Thread(target=save, name="coseg-save", daemon=True)
                self._running = thread, workers
                thread.start()

    def close(self) -> None:
        """Interrupt a save, which leaves its corrections unsaved."""
        with self._lock:
            running = self._running
        if running:
            thread, workers = running
            workers.stopped = True
            thread.join()

    def _rewrite(self, groups: set[str], workers: Workers) -> Results:
        board = self._board
        board.begin_rewriting(groups)
        return _rerun(board.results, self._folder, groups, workers, partial(self._report, workers))

    def _report(self, workers: Workers, done: float) -> None:
        # A run that fails in one group does not wait for the others, which may report after it.
        with self._lock:
            if self._running and self._running[1] is workers:
                self._board.announce(saving=done)


def _rerun(
    saved: Results,
    folder: OwnedFolder,
    groups: Collection[str],
    workers: Workers,
    progress: Progress,
) -> Results:
    """Rewrite the masks of `groups` under the corrections on disk, then the index and report."""
    keep = [result for result in saved if result.group not in groups]
    fresh = run_job(Job.of(saved), folder, workers, progress, keep)

    # A notice begins with the group or photo that it is about.
    subjects = (*groups, *(result.path for result in saved if result.group in groups))
    openings = tuple(f"{subject} " for subject in subjects)
    standing = {notice for notice in saved.notices if not notice.startswith(openings)}
    results = dataclasses.replace(
        fresh,
        learned=dict(sorted({**saved.learned, **fresh.learned}.items())),
        notices=sorted({*standing, *fresh.notices}),
        seconds=saved.seconds,
    )
    results.complete(folder)
    return results
