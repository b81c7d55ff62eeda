"""Cut-outs with a soft edge, and that soft mask alone. Each comes with a page that shows all."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from coseg.core.errors import CosegError, listed
from coseg.exports.metadata import kept_metadata
from coseg.exports.target import GALLERY, Target, encode_image
from coseg.io.names import stem
from coseg.pipeline.result import Result, source_of
from coseg.refine.cutout import CutoutStyle, cut_out
from coseg.report import Tile, render_gallery

_LONGEST_WEBP, _LONGEST_JPEG = 16_383, 65_500
_LONGEST_JPEG_EXIF = 65_533


class Alpha(Target):
    """The soft mask: an upright 8-bit grey PNG, named as in a run's ``masks/``."""

    index_names = (GALLERY,)

    def names(self, photo: Result) -> list[str]:
        return [self.png_names[photo.path]]

    def convert(self, photo: Result) -> list[bytes]:
        alpha = cut_out(source_of(photo), photo.mask).getchannel("A")
        return [cv2.imencode(".png", np.asarray(alpha))[1].tobytes()]

    def index(self) -> list[bytes]:
        return [render_gallery(map(self._tile, self.photos), self.notices())]

    def _tile(self, photo: Result) -> Tile:
        [name] = self.names(photo)
        return Tile(name, name, photo.confidence, "Absent" if photo.status == "absent" else "")


@dataclass(kw_only=True)
class Cutout(CutoutStyle, Alpha):
    """The object, upright, on transparency or a solid colour."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._enlarged: dict[str, str] = {}
        if self.webp or self.jpeg:
            self._check_sides(*(("WebP", _LONGEST_WEBP) if self.webp else ("JPEG", _LONGEST_JPEG)))

    def names(self, photo: Result) -> list[str]:
        suffix = "webp" if self.webp else "jpg" if self.jpeg else "png"
        return [f"{stem(name)}.{suffix}" for name in super().names(photo)]

    def convert(self, photo: Result) -> list[bytes]:
        image, scale = self.render(source_of(photo), photo.mask)
        if scale > 1:
            self._enlarged[photo.path] = f"{scale:.0%}"
        metadata = kept_metadata(source_of(photo))
        metadata["icc_profile"] = image.info.get("icc_profile")
        if self.webp:
            return [encode_image(image, "WEBP", lossless=True, quality=25, method=0, **metadata)]
        if self.jpeg:
            if len(metadata["exif"]) > _LONGEST_JPEG_EXIF:
                del metadata["exif"]
            return [encode_image(image, "JPEG", quality=95, subsampling="4:4:4", **metadata)]
        return [encode_image(image, "PNG", compress_level=1, compress_type=zlib.Z_RLE, **metadata)]

    def notices(self) -> Iterator[str]:
        if self._enlarged:
            named = (f"{path} (to {scale})" for path, scale in sorted(self._enlarged.items()))
            yield (
                f"These objects were enlarged to fill the canvas, and may look soft: "
                f"{listed(named)}. Take closer photos, or give a smaller --size."
            )

    def _tile(self, photo: Result) -> Tile:
        tile, scale = super()._tile(photo), self._enlarged.get(photo.path)
        return tile._replace(tag=f"Enlarged to {scale}") if scale else tile

    def _check_sides(self, format: str, most: int) -> None:
        if long := [each.path for each in self.photos if self.longest_side(max(each.size)) > most]:
            raise CosegError(
                f"{format} ends at {most} pixels a side, too few for {listed(long)}. "
                f"Leave out --{format.lower()}, or give a --size."
            )
