"""What the page shows of a photo. A draft takes the pipeline's last step, on a small copy."""

import dataclasses
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from coseg.arrays import Array, Mask
from coseg.documents import reading
from coseg.marks import Marks, Point
from coseg.photos.decode import Source, decode
from coseg.pipeline import steps
from coseg.png import decode_mask
from coseg.report.preview import PREVIEW_PIXELS, encode_jpeg
from coseg.review.photo import Draft, Photo

VIEW_PIXELS = 1_200_000
ZOOMED_PIXELS = 24_000_000


class Pictures:
    """Draws photos, and remembers the last few that it decoded."""

    def __init__(self) -> None:
        self._small = lru_cache(256)(lambda file, _digest: _reduced(file, PREVIEW_PIXELS))
        self._large = lru_cache(8)(lambda file, _digest: _reduced(file, VIEW_PIXELS))

    def original(self, photo: Photo, *, zoomed: bool) -> bytes:
        """An upright JPEG: browsers read neither all formats nor all orientations as coseg does."""
        copy = _reduced(photo.item.source, ZOOMED_PIXELS) if zoomed else self._large(*_key(photo))
        return encode_jpeg(copy[..., :3], quality=90)

    def preview(self, photo: Photo) -> bytes:
        """A small JPEG of the overlay."""
        if photo.draft and not photo.looks_saved:
            return _finish(photo, photo.draft, self._small(*_key(photo))).preview
        file = photo.result.location.out / str(photo.result.preview_name)
        with reading(file, "a preview", "Repeat `coseg run`."):
            return file.read_bytes()

    def outline(self, photo: Photo) -> dict[str, Any]:
        """The mask as an SVG path, with the size of the grid that it is drawn on."""
        if photo.draft is None:
            mask = photo.result.mask
        elif (example := photo.draft.item.marks.mask()) is not None:
            mask = example
        else:
            mask = decode_mask(_finish(photo, photo.draft, self._large(*_key(photo))).mask)
        return {"path": svg_path(mask), "size": mask.shape, "revision": photo.revision}


def svg_path(mask: Mask) -> str:
    """Closed lines through the centres of the outermost pixels, to fill by the even-odd rule."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return "".join(f"M{' '.join(map(str, each.ravel().tolist()))}Z" for each in contours)


def _key(photo: Photo) -> tuple[Path | None, str | None]:
    return photo.result.source, photo.result.digest


def _reduced(source: Source, pixels: int) -> Array:
    """A copy that stands in for the photo: RGB, or RGBA if some of it is transparent."""
    photo = decode(source, pixels)
    if photo.opaque is None:
        return photo.picture
    return np.dstack([photo.picture, photo.opaque * np.uint8(255)])


def _finish(photo: Photo, draft: Draft, copy: Array) -> steps.Finished:
    (height, width), marks = photo.result.size, draft.item.marks

    def scaled(points: tuple[Point, ...]) -> tuple[Point, ...]:
        return tuple((x * copy.shape[1] // width, y * copy.shape[0] // height) for x, y in points)

    points = Marks() if marks.example else Marks(scaled(marks.include), scaled(marks.exclude))
    return steps.finish(dataclasses.replace(draft.item, source=copy, marks=points), draft.segment())
