"""The state of every photo under review, shared by the requests and the background threads."""

import dataclasses
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from coseg.core.errors import CosegError
from coseg.core.png import png_digest
from coseg.core.prompts import Prompt
from coseg.pipeline import engine
from coseg.pipeline.engine import Fit
from coseg.pipeline.job import Job
from coseg.pipeline.results import Results
from coseg.pipeline.workbench import Workbench
from coseg.review.state import Draft, PhotoState


class Board:
    """Photos by their position in the results. Each change gets a revision, for pages to follow.

    Slow work happens outside the lock, on a snapshot, and is dropped if it was overtaken.

    Attributes
    ----------
    fits
        The latest fit of each group that has one.
    unsaved
        For each group, the photos whose corrections the saved masks may not obey.
    """

    def __init__(self, results: Results, corrections: Mapping[str, tuple[Prompt, ...]]) -> None:
        self.job = Job.of(results)
        self.results = results
        self.states = list(map(PhotoState, results, self.job.inputs.photos))
        self.members: dict[str, list[int]] = defaultdict(list)
        for index, result in enumerate(results):
            self.members[result.group].append(index)
        self.fits: dict[str, Fit] = {}
        self.unsaved: dict[str, set[int]] = {group: set() for group in self.members}
        self._rewriting: set[str] = set()
        self._status: dict[str, Any] = {}
        self._revision = 0
        self._changed = threading.Condition()
        self.correct(corrections)

    def needs_draft(self, index: int) -> bool:
        """Whether a photo's saved mask may be out of date."""
        result = self.states[index].result
        unsaved = self.unsaved[result.group]
        return not result.error and (index in unsaved or (self.job.teaches and bool(unsaved)))

    def fault(self, index: int) -> str | None:
        """Why a photo can no longer be used. The pages are told when that changes."""
        fault = self.states[index].fault()
        with self._changed:
            if fault != self.states[index].known_fault:
                self._update(index, known_fault=fault)
        return fault

    def fault_in(self, group: str) -> str | None:
        """The first fault of a photo that has a mask."""
        masked = (index for index in self.members[group] if not self.states[index].result.error)
        return next(filter(None, map(self.fault, masked)), None)

    def correct(self, corrections: Mapping[str, tuple[Prompt, ...]]) -> list[int]:
        """Give each digest its correction, and return the photos that have these digests."""
        with self._changed:
            touched = [i for i, each in enumerate(self.states) if each.photo.digest in corrections]
            for index in touched:
                photo = self.states[index].photo
                photo = dataclasses.replace(photo, correction=corrections[photo.digest])
                self._update(index, photo=photo)
            self._settle()
            return touched

    def begin_rewriting(self, groups: Iterable[str]) -> None:
        """Keep what is unsaved in `groups` so, even if it is undone, until a save is adopted.

        Meanwhile, and after a save that fails, their masks on disk are partly old and partly new.
        """
        with self._changed:
            self._rewriting.update(groups)

    def adopt(self, results: Results) -> None:
        """Take the results of a save as the new state on disk."""
        with self._changed:
            self._rewriting.clear()
            self.take(results)

    def take(self, results: Results) -> None:
        """Show the results that are new."""
        with self._changed:
            self.results = results
            for index, result in enumerate(results):
                if result is not self.states[index].result:
                    photo = dataclasses.replace(
                        self.states[index].photo, digest=result.digest or "", size=result.size
                    )
                    self._update(
                        index, result=result, photo=photo, draft=None, saved_at=self._revision + 1
                    )
            self._settle()

    def redraft(self, index: int, workbench: Workbench | None = None) -> None:
        """Bring a photo up to date with its prompts and, if its group has one, the latest fit."""
        before, method = self.states[index], self.job.method
        photo = before.photo
        fit = None if photo.prompts.base else self.fits.get(photo.group)
        is_current = before.draft and before.draft.photo is photo and before.draft.fit is fit
        has_answer = photo.prompts.base or (fit and fit.model is not None)
        if is_current or not (has_answer and self.needs_draft(index)):
            return
        prediction = fit.predictions.get(engine.key(method, photo)) if fit else None
        answer = engine.segment(method, fit and fit.model, photo, prediction, workbench)
        is_change = png_digest(answer.mask) != before.result.mask_digest
        with self._changed:
            now = self.states[index]
            is_overtaken = now.draft and now.draft.photo is photo and now.draft is not before.draft
            is_latest = fit is self.fits.get(photo.group) or not is_overtaken
            if now.photo is photo and is_latest and self.needs_draft(index):
                self._update(index, draft=Draft(answer, is_change, photo, fit))

    def announce(self, **status: Any) -> None:
        """Tell the pages of something besides the photos."""
        with self._changed:
            self._status |= status
            self._advance()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show on the page what goes wrong in the background, where no request can fail for it."""
        try:
            yield
        except CancelledError:
            pass
        except CosegError as error:
            self.announce(error=str(error))
        except Exception as error:
            self.announce(error=f"coseg met an unexpected error: {error!r}. Corrections are kept.")

    def changes(self, since: int = -1, patience: float = 0) -> dict[str, Any]:
        """The status, and the photos changed after revision `since`; waits for news if none."""
        with self._changed:
            self._changed.wait_for(lambda: self._revision > since, patience)
            states = list(enumerate(self.states))
            unsaved = sum(map(len, self.unsaved.values()))
            status = {"revision": self._revision, "unsaved": unsaved, **self._status}
        news = [
            {"id": index, **state.to_json(self.job.no_absent)}
            for index, state in states
            if state.revision > since
        ]
        return {"status": status, "photos": news}

    def _settle(self) -> None:
        """Note what is unsaved, and drop the drafts of photos whose saved masks stand again."""
        for group, members in self.members.items():
            unsaved = {index for index in members if not self.states[index].is_saved}
            if group in self._rewriting:
                unsaved |= self.unsaved[group]
            self.unsaved[group] = unsaved
            for index in members:
                if self.states[index].draft and not self.needs_draft(index):
                    self._update(index, draft=None)

    def _update(self, index: int, **changes: Any) -> None:
        self._advance()
        state = self.states[index]
        self.states[index] = dataclasses.replace(state, revision=self._revision, **changes)

    def _advance(self) -> None:
        self._revision += 1
        self._changed.notify_all()
