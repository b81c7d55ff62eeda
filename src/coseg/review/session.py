"""What a person can do while reviewing: look, correct, undo, redo and save."""

import threading
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coseg.core.errors import CosegError
from coseg.core.png import encode_mask
from coseg.core.prompts import Prompts, Selection, Step, Stroke, standing_edit
from coseg.core.workers import Workers
from coseg.io.files import file_identity
from coseg.pipeline.results import Results
from coseg.pipeline.workbench import Workbench
from coseg.review import corrections, pictures
from coseg.review.board import Board
from coseg.review.corrections import Correction
from coseg.review.refit import Refitter
from coseg.review.saving import Saver
from coseg.review.state import PhotoState
from coseg.store.corrections import load_corrections, save_correction
from coseg.store.folder import OwnedFolder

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
                self.usable(0)
            self._release = stack.pop_all().close
        self._identity = file_identity(self.out)
        self._workbench = Workbench(self.board.job.method.selector)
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
        if fault := self.board.fault(index):
            raise CosegError(fault)
        return self.board.states[index]

    def look_for_photos(self) -> None:
        """Notice the photos that have gone or come back. Reading every one would take too long."""
        for index, state in enumerate(self.board.states):
            is_there = state.result.source and state.result.source.exists()
            is_suspect = not state.result.error and (state.known_fault or not is_there)
            if is_suspect and not self.board.fault(index) and self.board.needs_draft(index):
                self._refitter.request(state.photo.group)

    def prepare(self, index: int) -> None:
        """Decode a photo that is looked at, so that the first click on it is quick too."""
        state = self.usable(index)
        base = state.photo.prompts.base
        self._workbench.prepare(state.photo, base.png if base else state.shown())

    def outline(self, index: int) -> dict[str, Any]:
        """A photo's latest mask, ahead of its turn in the background."""
        self._keep_edits(index)
        self._anticipate(self.usable(index))
        self.board.redraft(index, self._workbench)
        return pictures.outline(self.board.states[index])

    def draw(self, index: int, step: Step) -> Reply:
        """Edit the mask on show with a point, a box or a stroke."""
        with self._editing:
            state, method = self._current(index), self.board.job.method
            if not (method.takes_prompts or isinstance(step, Stroke)):
                raise CosegError(
                    f"The {method.name} method takes no clicks or boxes. Use the brush and the "
                    "eraser, or run the consensus method."
                )
            if not Prompts((step,), state.photo.size).fit_their_grid():
                height, width = state.photo.size
                raise CosegError(f"That is outside {state.photo.path}, which is {width}x{height}.")
            return self._edit(index, corrections.with_step(state.photo, step, state.shown))

    def withdraw(self, index: int, prompt: Selection) -> Reply:
        """Take back a point or a box, also one that came with the run."""
        with self._editing:
            photo = self._current(index).photo
            is_there = prompt in photo.prompts.standing
            after = corrections.without(photo, prompt) if is_there else photo.correction
            return self._edit(index, after)

    def freeze(self, index: int, *, is_absent: bool) -> Reply:
        """Call the mask on show correct, or an empty one. That changes no other photo."""
        with self._editing:
            state = self._current(index)
            png = encode_mask(np.zeros(state.photo.size, bool)) if is_absent else state.shown()
            return self._edit(index, corrections.with_verdict(state.photo, png))

    def keep(self, index: int) -> Reply:
        """Refuse what other photos have taught this one, and call its saved mask correct."""
        with self._editing:
            state = self._current(index)
            if not state.is_taught or self._saver.is_saving:
                raise CosegError(f"{state.photo.path} has no unsaved change from other photos.")
            return self._edit(index, corrections.with_verdict(state.photo, state.saved()))

    def thaw(self, index: int) -> Reply:
        """Lift a photo's mark."""
        with self._editing:
            return self._edit(index, corrections.without_verdict(self._current(index).photo))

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
            if file_identity(self.out) != self._identity:  # A write would make a new folder.
                raise CosegError(
                    f"{self.out} has been moved or renamed, so nothing can be stored. Put it back, "
                    "or stop this review and start one on the folder where it is now."
                )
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

    def _current(self, index: int) -> PhotoState:
        """The state that a new correction builds on."""
        self._keep_edits(index)
        self.usable(index)
        self.board.redraft(index, self._workbench)
        return self.board.states[index]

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
            self._anticipate(self.board.states[index])  # If its fit has failed, it is tried again.
            return {"id": index, "outline": self._edited_outline(index)}

    def _edited_outline(self, index: int) -> dict[str, Any]:
        """The workbench has just made this mask, which spares decoding a large PNG."""
        state = self._current(index)
        if not (base := state.photo.prompts.base):
            return pictures.outline(state)
        with self._workbench.edited(state.photo, base.png) as (mask, _):
            return pictures.outline(state, mask)

    def _spread(self, corrected: Iterable[int]) -> None:
        """Have the fits made that corrected photos call for."""
        board = self.board
        for index in corrected:
            photo = board.states[index].photo
            if board.job.teaches or (board.needs_draft(index) and not photo.prompts.base):
                self._refitter.request(photo.group)
            elif not board.fault(index):
                board.redraft(index, self._workbench)

    def _anticipate(self, state: PhotoState) -> None:
        """Fit the group of a photo that is looked at, which also loads the networks for a click."""
        if self.board.job.method.takes_prompts and state.photo.group not in self.board.fits:
            self._refitter.request(state.photo.group)
