"""Black and white masks for the tools that read them beside the user's own photos."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from coseg.arrays import Mask
from coseg.exports.target import Target, listed, mask_of, source_of
from coseg.photos.names import stem
from coseg.photos.opening import open_image
from coseg.photos.orientation import pending_orientation, stored_orientation, to_stored
from coseg.png import encode_mask
from coseg.results import Result
from coseg.vision.boxes import padded_box


@dataclass(frozen=True)
class Convention:
    """Where a tool looks for a photo's mask, and how the photo is turned as the tool sees it."""

    template: str
    orientation: Callable[[Image.Image], int] | None


# nerfstudio and kohya take what Pillow gives, which is the stored grid but for TIFF and HEIC.
CONVENTIONS = {
    "colmap": Convention("{path}.png", stored_orientation),
    "nerfstudio": Convention("{stem}.png", pending_orientation),
    "meshroom": Convention("{flat}.png", stored_orientation),
    "metashape": Convention("{flat}_mask.png", stored_orientation),
    "kohya": Convention("{stem}.png", pending_orientation),
    "onetrainer": Convention("{stem}-masklabel.png", None),
}


class Masks(Target):
    """One 8-bit PNG for each photo, 255 on what the tool is to use."""

    takes = frozenset({"grow", "invert"})
    needs_every_mask = True

    def names(self, photo: Result) -> list[str]:
        template, path = CONVENTIONS[self.name].template, photo.path
        return [template.format(path=path, stem=stem(path), flat=posixpath.basename(stem(path)))]

    def convert(self, photo: Result) -> list[bytes]:
        mask = grown(mask_of(photo), self.options.grow) ^ self.options.invert
        return [encode_mask(to_stored(mask.view(np.uint8), self._orientation(photo)))]

    def notices(self) -> list[str]:
        if self.name != "kohya":
            return []
        turned = listed(photo.path for photo in self.photos if self._orientation(photo) != 1)
        notice = (
            f"kohya ignores orientation tags, so it will train on these photos turned: {turned}. "
            "Their masks match that. Better, save them upright and run coseg again."
        )
        return [notice] if turned else []

    def _orientation(self, photo: Result) -> int:
        if (read := CONVENTIONS[self.name].orientation) is None:
            return 1
        with open_image(source_of(photo)) as image:
            return read(image)


def grown(mask: Mask, pixels: int) -> Mask:
    """Dilate by a disc of radius `pixels`, or erode if negative. The frame does not erode it."""
    if pixels == 0 or mask.all() or not mask.any():
        return mask
    box = padded_box(mask, max(pixels, 1))
    others = ~mask[box] if pixels > 0 else mask[box]
    distance = cv2.distanceTransform(others.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    changed = np.zeros_like(mask)
    changed[box] = distance <= pixels if pixels > 0 else distance > -pixels
    return changed
