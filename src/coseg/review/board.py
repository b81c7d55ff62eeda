"""The state of every photo under review, shared by the requests and the background threads."""

import dataclasses
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from coseg.errors import CosegError
from coseg.marks import Marks
from coseg.methods.base import Segment
from coseg.pipeline import steps
from coseg.pipeline.job import Job
from coseg.pipeline.steps import Fit
from coseg.png import decode_mask, encode_mask
from coseg.results import Results
from coseg.review.photo import COMPARED_SIZE, Draft, Photo
from coseg.vision.resize import resize_mask, size_with_area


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

    def __init__(self, results: Results, corrections: Mapping[str, Marks]) -> None:
        self.job = Job.of(results)
        self.results = results
        self.photos = [
            Photo(result, item, Marks())
            for result, item in zip(results, self.job.inputs.items, strict=True)
        ]
        self.members: dict[str, list[int]] = defaultdict(list)
        for index, result in enumerate(results):
            self.members[result.group].append(index)
        self.fits: dict[str, Fit] = {}
        self.unsaved: dict[str, set[int]] = {group: set() for group in self.members}
        self._rewriting: set[str] = set()
        self._saved_masks: dict[tuple[int, int], bytes] = {}
        self._status: dict[str, Any] = {}
        self._revision = 0
        self._changed = threading.Condition()
        self.correct(corrections)

    @property
    def teaches(self) -> bool:
        """Whether correcting one photo can change the others of its group."""
        return self.job.method.takes_hints and not self.job.model

    def needs_draft(self, index: int) -> bool:
        """Whether a photo's saved mask may be out of date."""
        result = self.photos[index].result
        unsaved = self.unsaved[result.group]
        return not result.error and (index in unsaved or (self.teaches and bool(unsaved)))

    def correct(self, corrections: Mapping[str, Marks]) -> list[int]:
        """Give each digest its correction, and return the photos that have these digests."""
        with self._changed:
            touched = [i for i, each in enumerate(self.photos) if each.item.digest in corrections]
            for index in touched:
                item = self.photos[index].item
                correction = corrections[item.digest]
                item = dataclasses.replace(item, marks=item.hints.then(correction))
                self._update(index, item=item, correction=correction)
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
            self.results = results
            self._rewriting.clear()
            for index, result in enumerate(results):
                if result is not self.photos[index].result:
                    item = dataclasses.replace(
                        self.photos[index].item, digest=result.digest or "", size=result.size
                    )
                    self._update(
                        index, result=result, item=item, draft=None, saved_at=self._revision + 1
                    )
            self._settle()

    def redraft(self, index: int) -> None:
        """Bring a photo up to date with its marks and, if its group has one, the latest fit."""
        photo, method = self.photos[index], self.job.method
        item = photo.item
        fit = None if item.marks.example else self.fits.get(item.group)
        is_current = photo.draft and photo.draft.item is item and photo.draft.fit is fit
        if is_current or not self.needs_draft(index):
            return
        if (example := item.marks.mask()) is not None:
            size = size_with_area(example.shape, min(method.pixels, example.size))
            segment = Segment(resize_mask(example, size), 1.0)
        elif fit is not None and fit.model is not None:
            segment = fit.segments.get(steps.identity(item)) or method.apply(
                fit.model, steps.describe(method, item), steps.hint_for(method, item)
            )
            segment = steps.redrawn(method, item, segment)
        else:
            return
        draft = Draft.of(segment, decode_mask(self.saved_mask(index)), item, fit)
        with self._changed:
            now = self.photos[index]
            is_overtaken = now.draft and now.draft.item is item and now.draft is not photo.draft
            is_latest = fit is self.fits.get(item.group) or not is_overtaken
            if now.item is item and is_latest and self.needs_draft(index):
                self._update(index, draft=draft)

    def saved_mask(self, index: int) -> bytes:
        """A small PNG of the saved mask, to compare drafts with."""
        photo = self.photos[index]
        key = index, photo.saved_at
        if key not in self._saved_masks:
            self._saved_masks[key] = encode_mask(resize_mask(photo.result.mask, COMPARED_SIZE))
        return self._saved_masks[key]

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
            photos = list(enumerate(self.photos))
            unsaved = sum(map(len, self.unsaved.values()))
            status = {"revision": self._revision, "unsaved": unsaved, **self._status}
        news = [
            {"id": index, **photo.to_json(self.job.no_absent)}
            for index, photo in photos
            if photo.revision > since
        ]
        return {"status": status, "photos": news}

    def _settle(self) -> None:
        """Note what is unsaved, and drop the drafts of photos whose saved masks stand again."""
        for group, members in self.members.items():
            unsaved = {index for index in members if not self.photos[index].is_saved}
            if group in self._rewriting:
                unsaved |= self.unsaved[group]
            self.unsaved[group] = unsaved
            for index in members:
                if self.photos[index].draft and not self.needs_draft(index):
                    self._update(index, draft=None)

    def _update(self, index: int, **changes: Any) -> None:
        self._advance()
        photo = self.photos[index]
        self.photos[index] = dataclasses.replace(photo, revision=self._revision, **changes)

    def _advance(self) -> None:
        self._revision += 1
        self._changed.notify_all()
