"""Black and white masks for the tools that read them beside the user's own photos."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from coseg.core.arrays import Mask
from coseg.core.errors import CosegError, listed
from coseg.core.grids import padded_box
from coseg.core.png import encode_mask
from coseg.exports.target import Target
from coseg.io.names import stem
from coseg.io.opening import open_image
from coseg.io.orientation import pending_orientation, stored_orientation, to_stored
from coseg.pipeline.result import Result, source_of


@dataclass(frozen=True)
class Convention:
    """Where a tool looks for a photo's mask, and how the photo is turned as the tool sees it."""

    template: str
    orientation: Callable[[Image.Image], int] | None
    suffixes: tuple[str, ...] = ("",)
    """Those of the photos that the tool reads, if it stops at the mask of any other."""


def _meshroom_orientation(image: Image.Image) -> int:
    """OpenImageIO turns the files that it reads with libheif, and no others."""
    return 1 if image.format in ("HEIF", "AVIF") else stored_orientation(image)


# nerfstudio and kohya take what Pillow gives, which is the stored grid but for TIFF and HEIC.
CONVENTIONS = {
    "colmap": Convention("{path}.png", stored_orientation),
    "nerfstudio": Convention("{stem}.png", pending_orientation),
    "meshroom": Convention("{flat}.png", _meshroom_orientation),
    "metashape": Convention("{flat}_mask.png", stored_orientation),
    "kohya": Convention(
        "{stem}.png", pending_orientation, (".jpg", ".jpeg", ".png", ".webp", ".bmp")
    ),
    "onetrainer": Convention("{stem}-masklabel.png", None),
}


@dataclass(kw_only=True)
class Masks(Target):
    """One 8-bit PNG for each photo, 255 on what the tool is to use."""

    grow: int = 0
    invert: bool = False

    needs_every_mask = True

    def __post_init__(self) -> None:
        self._turned: set[str] = set()
        self._worn_away: set[str] = set()
        if not self.photos and self._unread():
            raise CosegError(next(self.notices()))

    def covers(self, photo: Result) -> bool:
        return super().covers(photo) and self._is_read(photo)

    def names(self, photo: Result) -> list[str]:
        template, path = CONVENTIONS[self.name].template, photo.path
        return [template.format(path=path, stem=stem(path), flat=posixpath.basename(stem(path)))]

    def convert(self, photo: Result) -> list[bytes]:
        mask, orientation = grown(photo.mask, self.grow), self._orientation(photo)
        if orientation != 1:
            self._turned.add(photo.path)
        if self.grow < 0 and photo.status == "found" and not mask.any():
            self._worn_away.add(photo.path)
        return [encode_mask(to_stored((mask ^ self.invert).view(np.uint8), orientation))]

    def notices(self) -> Iterator[str]:
        if unread := self._unread():
            yield (
                f"{self.name} does not read these photos, and would stop at their masks, so they "
                f"are left out: {listed(unread)}. Save them as JPEG or PNG, and run coseg again."
            )
        if self._turned and self.name == "kohya":
            yield (
                "kohya ignores orientation tags, so it will train on these photos turned: "
                f"{listed(sorted(self._turned))}. Their masks match that. "
                "Better, save them upright and run coseg again."
            )
        if self._worn_away:
            yield (
                f"--grow {self.grow} leaves nothing of the object in "
                f"{listed(sorted(self._worn_away))}. Shrink by fewer pixels."
            )

    def _is_read(self, photo: Result) -> bool:
        return not photo.source or photo.path.lower().endswith(CONVENTIONS[self.name].suffixes)

    def _unread(self) -> list[str]:
        return [photo.path for photo in self.results if not self._is_read(photo)]

    def _orientation(self, photo: Result) -> int:
        read, source = CONVENTIONS[self.name].orientation, source_of(photo)
        if read is None or isinstance(source, np.ndarray):
            return 1
        with open_image(source) as image:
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
