"""What the page shows of a photo."""

from typing import Any

import cv2
import numpy as np

from coseg.core.arrays import Mask
from coseg.core.png import decode_mask
from coseg.io.decode import decode
from coseg.report.preview import encode_jpeg
from coseg.review.state import PhotoState
from coseg.store.documents import reading

VIEW_PIXELS = 1_200_000
ZOOMED_PIXELS = 24_000_000


def original(state: PhotoState, *, zoomed: bool) -> bytes:
    """An upright JPEG: browsers read neither all formats nor all orientations as coseg does."""
    picture = decode(state.photo.source, ZOOMED_PIXELS if zoomed else VIEW_PIXELS).picture
    return encode_jpeg(picture, quality=90)


def preview(state: PhotoState) -> bytes:
    """A small JPEG of the overlay."""
    if state.draft and state.draft.is_change:
        return state.draft.answer.preview
    file = state.result.location.out / str(state.result.preview_name)
    with reading(file, "a preview", "Repeat `coseg run`."):
        return file.read_bytes()


def outline(state: PhotoState) -> dict[str, Any]:
    """The mask as an SVG path, with the size of the grid that it is drawn on."""
    mask = decode_mask(state.draft.answer.mask) if state.draft else state.result.mask
    return {"path": svg_path(mask), "size": mask.shape, "revision": state.revision}


def svg_path(mask: Mask) -> str:
    """Closed lines through the centres of the outermost pixels, to fill by the even-odd rule."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return "".join(f"M{' '.join(map(str, each.ravel().tolist()))}Z" for each in contours)
