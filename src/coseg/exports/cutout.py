"""Cut-outs with a soft edge, and that soft mask alone."""

import contextlib
import io
import zlib
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageColor

from coseg.core.arrays import Array
from coseg.core.errors import CosegError, listed
from coseg.core.grids import padded_box
from coseg.exports.metadata import kept_metadata
from coseg.exports.target import Target, encode_image, source_of
from coseg.io.colour import to_srgb
from coseg.io.decode import over, read_layers
from coseg.io.names import stem
from coseg.pipeline.result import Result
from coseg.refine.matte import matte

_MAX_WEBP_SIDE = 16_383
_MAX_MARGIN = 4000


class Alpha(Target):
    """The soft mask: an upright 8-bit grey PNG, named as in a run's ``masks/``."""

    def names(self, photo: Result) -> list[str]:
        return [self.png_names[photo.path]]

    def convert(self, photo: Result) -> list[bytes]:
        return [cv2.imencode(".png", _cut_out(photo)[1])[1].tobytes()]


@dataclass(kw_only=True)
class Cutout(Alpha):
    """The object in the photo's own colour profile, upright, on transparency or a solid colour."""

    webp: bool = False
    crop: bool = False
    margin: int = 0
    background: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.margin <= _MAX_MARGIN:
            raise CosegError(f"Give a margin from 0 to {_MAX_MARGIN} pixels, not {self.margin}.")
        if self.margin and not self.crop:
            raise CosegError("A margin is the room around a crop. Add --crop.")
        self._colour = None if self.background is None else _parse(self.background)
        longest = _MAX_WEBP_SIDE - 2 * self.margin
        if self.webp and (long := [each.path for each in self.photos if max(each.size) > longest]):
            raise CosegError(
                f"WebP ends at {_MAX_WEBP_SIDE} pixels a side, too few for {listed(long)}. "
                "Leave out --webp."
            )

    def names(self, photo: Result) -> list[str]:
        return [f"{stem(name)}.webp" if self.webp else name for name in super().names(photo)]

    def convert(self, photo: Result) -> list[bytes]:
        colours, alpha, profile = _cut_out(photo)
        if self.crop and alpha.any():
            box, margins = padded_box(alpha > 0, 0), (self.margin,) * 4
            colours = cv2.copyMakeBorder(colours[box], *margins, cv2.BORDER_CONSTANT)
            alpha = cv2.copyMakeBorder(alpha[box], *margins, cv2.BORDER_CONSTANT)
        if self._colour:
            pixels: Array = over(colours, alpha, _in_profile(self._colour, profile))
        else:
            pixels = cv2.cvtColor(colours, cv2.COLOR_RGB2RGBA)
            pixels[..., 3] = alpha
        del colours, alpha
        image = Image.fromarray(pixels)
        metadata = kept_metadata(source_of(photo)) | {"icc_profile": profile}
        if self.webp:
            return [encode_image(image, "WEBP", lossless=True, quality=25, method=0, **metadata)]
        return [encode_image(image, "PNG", compress_level=1, compress_type=zlib.Z_RLE, **metadata)]


def _cut_out(photo: Result) -> tuple[Array, Array, bytes | None]:
    """The colours, alpha and ICC profile of a cut-out. Only RGB photos can keep their profile."""
    layers, _ = read_layers(source_of(photo))
    is_rgb = layers.mode == "RGB"
    picture = np.ascontiguousarray(layers.colour) if is_rgb else to_srgb(layers)
    colours, alpha = matte(picture, photo.mask)
    if layers.alpha is not None:
        # Where the photo is see-through already, it has no background to remove.
        alpha = np.minimum(alpha, layers.alpha)
        np.copyto(colours, picture, where=(layers.alpha < 255)[..., None])
        colours[alpha == 0] = 0
    return colours, alpha, layers.profile if is_rgb else None


def _parse(colour: str) -> tuple[int, ...]:
    with contextlib.suppress(ValueError):
        channels = ImageColor.getrgb(str(colour))
        if len(channels) == 3 and max(channels) <= 255:
            return channels
    raise CosegError(f"{colour!r} is not a solid colour. Try white, or '#f0f0f0'.")


def _in_profile(srgb: tuple[int, ...], profile: bytes | None) -> tuple[int, ...]:
    """The values that look like `srgb` under a photo's profile."""
    if profile is None:
        return srgb
    try:
        own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(ImageCms.createProfile("sRGB"), own, "RGB", "RGB")
    except (OSError, ImageCms.PyCMSError):
        return srgb
    return tuple(transform.apply(Image.new("RGB", (1, 1), srgb)).tobytes())
