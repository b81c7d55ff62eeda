"""What a person can do while reviewing: look, correct, undo, redo and save."""

import math
import threading
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coseg.core.errors import CosegError
from coseg.core.png import decode_mask
from coseg.core.prediction import Prediction
from coseg.core.prompts import MaskPrompt, Point, Prompt, standing_edit
from coseg.core.workers import Workers
from coseg.pipeline import engine
from coseg.pipeline.results import Results
from coseg.refine.scene import Scene
from coseg.refine.stages import TO_FULL_SIZE
from coseg.review import pictures
from coseg.review.board import Board
from coseg.review.refit import Refitter
from coseg.review.saving import Saver
from coseg.review.state import PhotoState
from coseg.store.corrections import load_corrections, save_correction
from coseg.store.folder import OwnedFolder

NEAR = 0.01
"""A click replaces the points within this share of the photo's longer side."""

Correction = tuple[Prompt, ...]
Reply = dict[str, Any]
"""The photo that was corrected, as ``id``, and its new ``outline``."""


class Edit(NamedTuple):
    photo: int
    before: Correction
    after: Correction


class Session:
    """The review of one output folder. Its methods may be called from any thread."""

    def __init__(self, out: Path, workers: Workers, holder: str = "`coseg review`") -> None:
        self.out = Results.of_index(out).location.out  # Says first what is wrong with any other.
        with ExitStack() as stack:
            self._folder = stack.enter_context(OwnedFolder(self.out).held(holder))
            results = Results.of_index(out).with_edits_kept(self._folder)
            self.board = Board(results, load_corrections(self.out))
            if all(state.fault() for state in self.board.states):  # As when their folder has moved.
                self.board.check_photos(self.board.members)
            self._release = stack.pop_all().close
        self._saver = Saver(self.board, self._folder, workers)
        self._done: list[Edit] = []
        self._undone: list[Edit] = []
        self._editing = threading.RLock()
        self.board.announce(canUndo=False, canRedo=False, updating=False, saving=None, error=None)
        self._refitter = Refitter(self.board, workers)
        first = min(self.board.states, key=lambda p: (bool(p.result.error), p.result.confidence))
        self._anticipate(first)
        self._spread(index for unsaved in self.board.unsaved.values() for index in unsaved)

    def close(self) -> None:
        """Stop the work in the background, and let other commands into the folder."""
        self._saver.close()
        self._refitter.close()
        self._release()

    def usable(self, index: int) -> PhotoState:
        """A photo, or `CosegError` if it failed, has moved or has changed."""
        state = self.board.states[index]
        if fault := state.fault():
            raise CosegError(fault)
        return state

    def outline(self, index: int) -> dict[str, Any]:
        """A photo's latest mask, ahead of its turn in the background."""
        self._keep_edits(index)
        self._anticipate(self.usable(index))
        self.board.redraft(index)
        return pictures.outline(self.board.states[index])

    def point(self, index: int, x: int, y: int, *, is_object: bool) -> Reply:
        """Say that a pixel is, or is not, the object. This thaws a frozen mask."""
        with self._editing:
            photo, method = self.usable(index).photo, self.board.job.method
            height, width = photo.size
            if not method.takes_prompts:
                raise CosegError(
                    f"The {method.name} method takes no clicks. Mark the photo as correct or "
                    "absent, or run the consensus method."
                )
            if not (0 <= x < width and 0 <= y < height):
                raise CosegError(f"The point {x},{y} is outside {photo.path}.")
            reach = NEAR * max(height, width)
            far = (p for p in self._points(index) if math.dist((p.x, p.y), (x, y)) > reach)
            return self._edit(index, (*far, Point(x, y, is_object)))

    def freeze(self, index: int, *, is_absent: bool) -> Reply:
        """Make a photo an example: with the mask that it shows, or with an empty one."""
        with self._editing:
            state = self.usable(index)
            if is_absent:
                example = MaskPrompt.of(np.zeros(state.photo.size, bool))
            elif draft := state.draft:
                shown = Prediction.of(decode_mask(draft.answer.mask), 1)
                example = MaskPrompt(engine.refine(shown, Scene(draft.photo), TO_FULL_SIZE).mask)
            else:
                example = MaskPrompt.of(state.result.mask)
            # The points stay, under the example, so that thawing brings them back.
            return self._edit(index, (*self._points(index), example))

    def thaw(self, index: int) -> Reply:
        """Let the method decide a frozen photo again."""
        with self._editing:
            return self._edit(index, self._points(index))

    def reset(self, index: int) -> Reply:
        """Drop all of a photo's corrections."""
        with self._editing:
            self._keep_edits(index)
            return self._edit(index, ())

    def undo(self) -> Reply:
        with self._editing:
            self._keep_edits()
            if not self._done:
                raise CosegError("There is nothing to undo.")
            *earlier, edit = self._done
            return self._apply(edit.photo, edit.before, earlier, [*self._undone, edit])

    def redo(self) -> Reply:
        with self._editing:
            self._keep_edits()
            if not self._undone:
                raise CosegError("There is nothing to redo.")
            *later, edit = self._undone
            return self._apply(edit.photo, edit.after, [*self._done, edit], later)

    def save(self) -> None:
        """Start to rewrite the corrected groups. The board tells how far that has come."""
        with self._editing:
            self._keep_edits()
            self._saver.start(self._adopt)

    def _adopt(self, results: Results, groups: set[str]) -> None:
        """Carry on from a save of `groups`, during which more may have been corrected."""
        board = self.board
        with self._editing, self._refitter.paused():
            board.adopt(results)
            self._spread(index for group in groups for index in board.unsaved[group])
            for group in groups if board.job.teaches else ():
                self._refitter.request(group)
            self._show_edits()

    def _keep_edits(self, only: int | None = None) -> None:
        """Look for edits of one mask or of all, since an image editor may be open too."""
        with self._editing:
            if not self._saver.is_saving:  # A save looks for itself.
                results = self.board.results.with_edits_kept(self._folder, only)
                if results != self.board.results:
                    self.board.take(results)
                    self._show_edits()

    def _show_edits(self) -> None:
        """Show the edits that have become corrections. No undo may take one away."""
        stored, states = load_corrections(self.out), self.board.states
        edits = {
            photo.digest: correction
            for photo in (state.photo for state in states)
            if standing_edit(correction := stored.get(photo.digest, ()))
            and correction != photo.correction
        }
        if edits:
            with self._refitter.paused():
                self._spread(edited := self.board.correct(edits))
            self._done, self._undone = (
                [each for each in history if each.photo not in edited]
                for history in (self._done, self._undone)
            )
            self.board.announce(canUndo=bool(self._done), canRedo=bool(self._undone))

    def _points(self, index: int) -> tuple[Point, ...]:
        """The points that a new correction builds on."""
        self._keep_edits(index)
        photo = self.board.states[index].photo
        if standing_edit(correction := photo.correction):
            raise CosegError(
                f"The mask of {photo.path} was edited by hand, and this would replace it. "
                "To drop the edit, reset the photo first."
            )
        return tuple(each for each in correction if isinstance(each, Point))

    def _edit(self, index: int, after: Correction) -> Reply:
        before = self.board.states[index].photo.correction
        if after == before:
            return {"id": index, "outline": self.outline(index)}
        return self._apply(index, after, [*self._done, Edit(index, before, after)], [])

    def _apply(self, index: int, after: Correction, done: list[Edit], undone: list[Edit]) -> Reply:
        photo = self.usable(index).photo
        with self._refitter.paused():
            save_correction(self.out, photo.digest, photo.path, after)
            self._done, self._undone = done, undone
            self._spread(self.board.correct({photo.digest: after}))
            self.board.announce(canUndo=bool(done), canRedo=bool(undone), error=None)
            return {"id": index, "outline": self.outline(index)}

    def _spread(self, corrected: Iterable[int]) -> None:
        """Have the fits made that corrected photos call for."""
        board = self.board
        for index in corrected:
            photo = board.states[index].photo
            if board.job.teaches or (board.needs_draft(index) and not photo.prompts.is_mask):
                self._refitter.request(photo.group)
            elif not board.states[index].fault():
                board.redraft(index)

    def _anticipate(self, state: PhotoState) -> None:
        """Fit the group of a photo that is looked at, so that a click on it has a model."""
        if self.board.job.method.takes_prompts and state.photo.group not in self.board.fits:
            self._refitter.request(state.photo.group)
