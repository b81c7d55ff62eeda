"""What the page shows of a photo."""

from typing import Any

import cv2
import numpy as np

from coseg.core.arrays import Mask
from coseg.core.grids import padded_box, resize_mask, thinned
from coseg.core.png import decode_mask
from coseg.io.decode import decode
from coseg.report.preview import encode_jpeg
from coseg.review.state import PhotoState
from coseg.store.documents import reading

VIEW_PIXELS = 1_200_000
ZOOMED_PIXELS = 50_000_000
ADDED, REMOVED = (40, 160, 255), (255, 60, 140)


def original(state: PhotoState, *, zoomed: bool) -> bytes:
    """An upright JPEG: browsers read neither all formats nor all orientations as coseg does."""
    picture = decode(state.photo.source, ZOOMED_PIXELS if zoomed else VIEW_PIXELS).picture
    return encode_jpeg(picture, quality=90)


def preview(state: PhotoState) -> bytes:
    """A small JPEG of the overlay, tinted where other photos' corrections have changed it."""
    if not (state.draft and state.draft.is_change):
        file = state.result.location.out / str(state.result.preview_name)
        with reading(file, "a preview", "Repeat `coseg run`."):
            return file.read_bytes()
    if not state.is_taught:
        return state.draft.answer.preview
    picture = cv2.imdecode(
        np.frombuffer(state.draft.answer.preview, np.uint8), cv2.IMREAD_COLOR_RGB
    )
    assert picture is not None
    old, new = (
        resize_mask(thinned(mask, picture.shape), picture.shape)
        for mask in (state.result.mask, decode_mask(state.shown()))
    )
    for where, colour in ((new & ~old, ADDED), (old & ~new, REMOVED)):
        picture[where] = 0.4 * picture[where] + 0.6 * np.array(colour)
    return encode_jpeg(picture.astype(np.uint8), quality=80)


def outline(state: PhotoState, mask: Mask | None = None) -> dict[str, Any]:
    """The mask as an SVG path; and the saved one, if other photos' corrections have changed it."""
    before = svg_path(state.result.mask) if state.is_taught else None
    path = svg_path(decode_mask(state.shown()) if mask is None else mask)
    return {"path": path, "before": before, "revision": state.revision}


def svg_path(mask: Mask) -> str:
    """Closed lines along the edges of the pixels, to fill by the even-odd rule.

    The outline turns where an odd number of four pixels is set. Along each row of the lattice, and
    each column, those corners are joined in pairs.
    """
    box = padded_box(mask, 0)
    padded = np.pad(mask[box], 1)
    across = padded[:, 1:] ^ padded[:, :-1]
    rows, columns = np.divmod(np.flatnonzero(across[1:] ^ across[:-1]), across.shape[1])
    by_column = np.lexsort((rows, columns))
    below = np.empty_like(by_column)
    below[by_column] = by_column.reshape(-1, 2)[:, ::-1].ravel()
    x, y, partner = (
        (columns + box[1].start).tolist(),
        (rows + box[0].start).tolist(),
        below.tolist(),
    )
    words, is_drawn = [], [False] * len(x)
    for corner in range(len(x)):
        if not is_drawn[corner]:
            words.append(f"M{x[corner]} {y[corner]}")
            while not is_drawn[corner]:
                beside = corner ^ 1
                is_drawn[corner] = is_drawn[beside] = True
                corner = partner[beside]
                words.append(f"H{x[beside]}V{y[corner]}")
            words.append("Z")
    return "".join(words)
