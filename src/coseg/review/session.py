"""What a person can do while reviewing: look, correct, undo, redo and save."""

import dataclasses
import math
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coseg.corrections import load_corrections, save_correction
from coseg.errors import CosegError
from coseg.marks import Marks, Point
from coseg.pipeline import steps
from coseg.results import Results
from coseg.review.board import Board
from coseg.review.photo import Photo
from coseg.review.pictures import Pictures
from coseg.review.refit import Refitter
from coseg.review.saving import Saver
from coseg.review.sources import Sources
from coseg.workers import Workers

NEAR = 0.01
"""A click replaces the points within this share of the photo's longer side."""

Answer = dict[str, Any]
"""The photo that was corrected, as ``id``, and its new ``outline``."""


class Edit(NamedTuple):
    photo: int
    before: Marks
    after: Marks


class Session:
    """The review of one output folder. Its methods may be called from any thread."""

    def __init__(self, out: Path, workers: Workers) -> None:
        results = Results.load(out)
        self.out = results.location.out
        self.board = Board(results, load_corrections(self.out))
        self.pictures = Pictures()
        self._sources = Sources(results)
        self._sources.check_some(results)
        self._saver = Saver(self.board, self._sources, workers)
        self._done: list[Edit] = []
        self._undone: list[Edit] = []
        self._editing = threading.RLock()
        self.board.announce(canUndo=False, canRedo=False, updating=False, saving=None, error=None)
        self._refitter = Refitter(self.board, self._sources, workers)
        first = min(self.board.photos, key=lambda p: (bool(p.result.error), p.result.confidence))
        self._anticipate(first)
        self._spread(index for unsaved in self.board.unsaved.values() for index in unsaved)

    def close(self) -> None:
        """Stop the work in the background."""
        self._saver.close()
        self._refitter.close()

    def usable(self, index: int) -> Photo:
        """A photo, or `CosegError` if it failed, has moved or has changed."""
        photo = self.board.photos[index]
        if fault := self._sources.fault(photo.result):
            raise CosegError(fault)
        return photo

    def outline(self, index: int) -> dict[str, Any]:
        """A photo's latest mask, ahead of its turn in the background."""
        self._anticipate(self.usable(index))
        self.board.redraft(index)
        return self.pictures.outline(self.board.photos[index])

    def point(self, index: int, x: int, y: int, *, is_object: bool) -> Answer:
        """Say that a pixel is, or is not, the object. This thaws a frozen mask."""
        with self._editing:
            photo, method = self.usable(index), self.board.job.method
            height, width = photo.result.size
            if not method.takes_hints:
                raise CosegError(
                    f"The {method.name} method takes no clicks. Mark the photo as correct or "
                    "absent, or run the consensus method."
                )
            if not (0 <= x < width and 0 <= y < height):
                raise CosegError(f"The point {x},{y} is outside {photo.result.path}.")

            def far(points: tuple[Point, ...]) -> tuple[Point, ...]:
                reach = NEAR * max(height, width)
                return tuple(each for each in points if math.dist(each, (x, y)) > reach)

            earlier = Marks(far(photo.correction.include), far(photo.correction.exclude))
            click = Marks(include=((x, y),)) if is_object else Marks(exclude=((x, y),))
            return self._edit(index, earlier.then(click))

    def freeze(self, index: int, *, is_absent: bool) -> Answer:
        """Make a photo an example: with the mask that it shows, or with an empty one."""
        with self._editing:
            photo = self.usable(index)
            if is_absent:
                example = Marks.of_mask(np.zeros(photo.result.size, bool)).example
            elif photo.draft:
                example = steps.finish(photo.draft.item, photo.draft.segment()).mask
            else:
                example = Marks.of_mask(photo.result.mask).example
            # The points stay, under the example, so that thawing brings them back.
            return self._edit(index, dataclasses.replace(photo.correction, example=example))

    def thaw(self, index: int) -> Answer:
        """Let the method decide a frozen photo again."""
        with self._editing:
            correction = self.board.photos[index].correction
            return self._edit(index, dataclasses.replace(correction, example=None))

    def reset(self, index: int) -> Answer:
        """Drop all of a photo's corrections."""
        with self._editing:
            return self._edit(index, Marks())

    def undo(self) -> Answer:
        with self._editing:
            if not self._done:
                raise CosegError("There is nothing to undo.")
            *earlier, edit = self._done
            return self._apply(edit.photo, edit.before, earlier, [*self._undone, edit])

    def redo(self) -> Answer:
        with self._editing:
            if not self._undone:
                raise CosegError("There is nothing to redo.")
            *later, edit = self._undone
            return self._apply(edit.photo, edit.after, [*self._done, edit], later)

    def save(self) -> None:
        """Start to rewrite the corrected groups. The board tells how far that has come."""
        with self._editing:
            self._saver.start(self._adopt)

    def _adopt(self, results: Results, groups: set[str]) -> None:
        """Carry on from a save of `groups`, during which more may have been corrected."""
        board = self.board
        with self._editing, self._refitter.paused():
            board.adopt(results)
            self._spread(index for group in groups for index in board.unsaved[group])
            for group in groups if board.teaches else ():
                self._refitter.request(group)
            self._spread(board.correct(self._corrected_elsewhere()))

    def _corrected_elsewhere(self) -> dict[str, Marks]:
        """Where the file, which a save obeys, differs from the board, as after another review."""
        stored = load_corrections(self.out)
        return {
            photo.item.digest: marks
            for photo in self.board.photos
            if (marks := stored.get(photo.item.digest, Marks())) != photo.correction
        }

    def _edit(self, index: int, correction: Marks) -> Answer:
        before = self.board.photos[index].correction
        if correction == before:
            return {"id": index, "outline": self.outline(index)}
        return self._apply(index, correction, [*self._done, Edit(index, before, correction)], [])

    def _apply(self, index: int, correction: Marks, done: list[Edit], undone: list[Edit]) -> Answer:
        item = self.usable(index).item
        with self._refitter.paused():
            save_correction(self.out, item.digest, item.path, correction)
            self._done, self._undone = done, undone
            self._spread(self.board.correct({item.digest: correction}))
            self.board.announce(canUndo=bool(done), canRedo=bool(undone), error=None)
            return {"id": index, "outline": self.outline(index)}

    def _spread(self, corrected: Iterable[int]) -> None:
        """Have the fits made that corrected photos call for."""
        board = self.board
        for index in corrected:
            item = board.photos[index].item
            if not (board.job.method.takes_hints or board.job.model):
                board.fits.pop(item.group, None)  # It lists its segments under the earlier marks.
            if board.teaches or (board.needs_draft(index) and not item.marks.example):
                self._refitter.request(item.group)
            elif not self._sources.fault(board.photos[index].result):
                board.redraft(index)

    def _anticipate(self, photo: Photo) -> None:
        """Fit the group of a photo that is looked at, so that a click on it has a model."""
        if self.board.job.method.takes_hints and photo.item.group not in self.board.fits:
            self._refitter.request(photo.item.group)
