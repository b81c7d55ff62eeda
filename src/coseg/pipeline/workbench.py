"""One photo held open, so that its next prompt costs only that prompt."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from coseg.core.arrays import Mask, Picture
from coseg.core.photo import Photo
from coseg.core.png import decode_mask
from coseg.io.decode import Decoded
from coseg.refine.editor import Editor, Selector
from coseg.refine.scene import Scene


class Workbench:
    """Keeps the pixels and the edits of the photo that it was last given."""

    def __init__(self, selector: Selector | None) -> None:
        self._selector, self._lock = selector, threading.RLock()
        self._pixels: tuple[str, Decoded] | None = None
        self._editor: tuple[object, Editor] | None = None

    def prepare(self, photo: Photo, start: bytes) -> Editor:
        """Decode a photo, and the PNG of the mask that its prompts start from."""
        with self._lock:
            if not self._pixels or self._pixels[0] != photo.digest:
                self._pixels = photo.digest, Scene(photo).decoded
            held, _ = photo.prompts.steps
            if not self._editor or self._editor[0] != (photo.digest, start, held):
                editor = Editor(self._pixels[1], decode_mask(start), self._selector, held)
                self._editor = (photo.digest, start, held), editor
            return self._editor[1]

    @contextmanager
    def edited(self, photo: Photo, start: bytes) -> Iterator[tuple[Mask, Picture]]:
        """The mask that a photo's prompts make of `start`, and its picture, for this block only."""
        with self._lock:
            editor = self.prepare(photo, start)
            yield editor.follow(photo.prompts.steps[1]), editor.photo.picture
