"""Fitting groups in the background, the most recently wanted first."""

import dataclasses
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from coseg.core.workers import Workers
from coseg.pipeline import engine
from coseg.review.board import Board
from coseg.store.model_file import load_model


class Refitter:
    """A thread that fits one group at a time, and then redrafts its photos."""

    def __init__(self, board: Board, workers: Workers) -> None:
        self._board, self._workers = board, workers
        self._waiting: dict[str, None] = {}  # An ordered set, served from its end.
        self._running: tuple[str, Workers] | None = None
        self._is_paused = self._is_closed = False
        self._turn = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="coseg-refit", daemon=True)
        self._thread.start()

    def request(self, group: str) -> None:
        """Fit a group next, unless a fit of it is under way that nothing has interrupted."""
        with self._turn:
            if self._running and self._running[0] == group and not self._running[1].stopped:
                return
            self._waiting.pop(group, None)
            self._waiting[group] = None
            self._report()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Free the cores for a click. The fit under way is abandoned, and starts again later."""
        with self._turn:
            self._is_paused = True
            if self._running:
                group, workers = self._running
                workers.stopped = True
                self.request(group)
        try:
            yield
        finally:
            with self._turn:
                self._is_paused = False
                self._report()

    def close(self) -> None:
        with self.paused():
            self._is_closed = True
        self._thread.join()

    def _serve(self) -> None:
        while turn := self._next():
            with self._board.reporting():
                self._refit(*turn)

    def _next(self) -> tuple[str, Workers] | None:
        with self._turn:
            self._running = None
            self._report()
            self._turn.wait_for(lambda: self._is_closed or (self._waiting and not self._is_paused))
            if not self._is_closed:
                self._running = self._waiting.popitem()[0], dataclasses.replace(self._workers)
            return self._running

    def _report(self) -> None:
        groups = [*self._waiting, *([self._running[0]] if self._running else [])]
        self._board.announce(updating=any(self._board.unsaved[group] for group in groups))
        self._turn.notify()

    def _refit(self, group: str, workers: Workers) -> None:
        board, job = self._board, self._board.job
        method, members, states = job.method, board.members[group], board.states
        method.prepare()
        if job.model:
            fit = engine.Fit(load_model(job.model, method.model_kind, group))
        else:
            photos = [states[index].photo for index in members if not states[index].result.error]
            fit = engine.fit(method, photos, workers.map)
        board.fits[group] = fit

        in_page_order = sorted(members, key=lambda index: states[index].result.confidence)
        list(workers.map(engine.Attempt(self._redraft), in_page_order))

    def _redraft(self, index: int) -> None:
        if self._board.needs_draft(index) and not self._board.fault(index):
            self._board.redraft(index)
