"""Fitting groups in the background, the most recently wanted first."""

import dataclasses
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from coseg.pipeline import steps
from coseg.pipeline.inputs import Item
from coseg.pipeline.model_file import load_model
from coseg.review.board import Board
from coseg.review.sources import Sources
from coseg.workers import Workers


class Refitter:
    """A thread that fits one group at a time, and then redrafts its photos."""

    def __init__(self, board: Board, sources: Sources, workers: Workers) -> None:
        self._board, self._sources, self._workers = board, sources, workers
        self._waiting: dict[str, None] = {}  # An ordered set, served from its end.
        self._running: tuple[str, Workers] | None = None
        self._is_paused = self._is_closed = self._is_prepared = self._is_warm = False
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
        if not self._is_prepared:
            job.method.prepare()
            self._is_prepared = True
        members = board.members[group]
        if job.model:
            fit = steps.Fit(load_model(job.model, job.method))
        else:
            fit = steps.learn(job.method, self._candidates(members, workers), workers.map)
        board.fits[group] = fit

        # The sample is answered already. The others follow in the order of the page.
        sample = [i for i in members if steps.identity(board.photos[i].item) in fit.segments]
        others = sorted({*members} - {*sample}, key=lambda i: board.photos[i].result.confidence)
        list(workers.map(steps.Attempt(self._redraft), sample + others))
        if board.teaches:
            list(workers.map(board.saved_mask, sample))  # Ahead of the first correction.
        if job.method.takes_hints and not self._is_warm:
            # Cached features load no network, but a click may need one to redraw its mask.
            list(workers.map(job.method.describe, [np.zeros((1, 1, 3), np.uint8)]))
            self._is_warm = True

    def _candidates(self, members: list[int], workers: Workers) -> list[Item]:
        """Enough unchanged photos to hold the sample: the marked, then the lowest digests.

        Features are cached by digest, so a photo is checked before it is described. That reads it,
        which would take too long for all of a large group.
        """
        photos = [self._board.photos[index] for index in members]
        photos.sort(key=lambda photo: (not photo.item.marks, photo.item.digest))
        wanted = sum(bool(each.item.marks) for each in photos) + self._board.job.method.sample_size
        faults = workers.map(self._sources.fault, [photo.result for photo in photos])
        distinct = {}
        for photo, fault in zip(photos, faults, strict=True):
            if not fault:
                distinct[steps.identity(photo.item)] = photo.item
            if len(distinct) == wanted:
                break
        return list(distinct.values())

    def _redraft(self, index: int) -> None:
        board = self._board
        if board.needs_draft(index) and not self._sources.fault(board.photos[index].result):
            board.redraft(index)
