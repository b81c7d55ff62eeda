"""The object of a photo with a soft edge, framed and laid on a background."""

import contextlib
import io
import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageCms, ImageColor

from coseg.core.arrays import Mask
from coseg.core.errors import CosegError
from coseg.core.photo import Source
from coseg.io.colour import to_srgb
from coseg.io.decode import read_layers
from coseg.refine.matte import matte

_MAX_MARGIN, _MAX_PERCENT, _MAX_CANVAS = 4000, 100, 10_000


class Framed(NamedTuple):
    """A finished picture, and the factor by which its object was resized."""

    image: Image.Image
    scale: float


def cut_out(source: Source, mask: Mask, *, in_srgb: bool = False) -> Image.Image:
    """The object as upright RGBA of the photo's size. Only RGB photos can keep their profile."""
    layers, _ = read_layers(source)
    keeps_profile = layers.mode == "RGB" and not in_srgb
    picture = np.ascontiguousarray(layers.colour) if keeps_profile else to_srgb(layers)
    colours, alpha = matte(picture, mask)
    if layers.alpha is not None:
        # Where the photo is see-through already, it has no background to remove.
        alpha = np.minimum(alpha, layers.alpha)
        np.copyto(colours, picture, where=(layers.alpha < 255)[..., None])
        colours[alpha == 0] = 0
    image = Image.fromarray(colours)
    image.putalpha(Image.fromarray(alpha))
    image.info["icc_profile"] = (
        _srgb_profile() if in_srgb else layers.profile if keeps_profile else None
    )
    return image


@dataclass(kw_only=True)
class CutoutStyle:
    """The options of a cut-out, as `coseg.export` describes them. Unusable ones are refused."""

    webp: bool = False
    jpeg: bool = False
    crop: bool = False
    size: int | tuple[int, int] | str | None = None
    margin: int | str | None = None
    background: str | None = None

    def __post_init__(self) -> None:
        if self.webp and self.jpeg:
            raise CosegError("A cut-out has one format. Give --jpeg or --webp, not both.")
        self._canvas = None if self.size is None else _parse_size(self.size)
        self._pixels, self._share = _parse_margin(self.margin or 0)
        if (self._pixels or self._share) and not (self.crop or self._canvas):
            raise CosegError("A margin is the room around a crop. Add --crop, or --size.")
        if self._canvas and min(map(self._room, self._canvas)) < 1:
            raise CosegError(
                f"A margin of {self.margin} on every side leaves no room on a canvas of "
                f"{self._canvas[0]}x{self._canvas[1]}. Give a smaller margin."
            )
        background = "white" if self.jpeg and self.background is None else self.background
        self._colour = None if background is None else _parse_colour(background)

    def longest_side(self, photo_side: int) -> int:
        """The most pixels that a side of the cut-out of a photo can have."""
        return max(self._canvas) if self._canvas else photo_side + 2 * self._margin(photo_side)

    def render(self, source: Source, mask: Mask) -> Framed:
        """The cut-out of a photo. Its colour profile is in the image's ``info``."""
        image, scale = cut_out(source, mask, in_srgb=self.jpeg), 1.0
        profile = image.info["icc_profile"]
        if self._canvas:
            image, scale = self._on_canvas(image, self._canvas)
        elif self.crop and (box := image.getbbox()):
            image = image.crop(box)
            margin = self._margin(max(image.size))
            image = _centred(image, (image.width + 2 * margin, image.height + 2 * margin))
        if self._colour:
            backdrop = Image.new("RGB", image.size, _in_profile(self._colour, profile))
            backdrop.paste(image, mask=image)
            image = backdrop
        image.info = {"icc_profile": profile} if profile else {}
        return Framed(image, scale)

    def _on_canvas(self, image: Image.Image, canvas: tuple[int, int]) -> Framed:
        if (box := image.getbbox()) is None:
            return Framed(Image.new("RGBA", canvas), 1)
        image = image.crop(box)
        scale = min(self._room(side) / own for side, own in zip(canvas, image.size, strict=True))
        width, height = (max(1, round(side * scale)) for side in image.size)
        # Pillow weights colours by alpha as it resizes, so the edge does not darken.
        resized = image.resize((width, height), Image.Resampling.LANCZOS)
        return Framed(_centred(resized, canvas), scale)

    def _margin(self, side: int) -> int:
        return self._pixels + round(self._share * side)

    def _room(self, side: int) -> int:
        return side - 2 * self._margin(side)


def _centred(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    canvas = Image.new("RGBA", size)
    canvas.paste(image, ((size[0] - image.width) // 2, (size[1] - image.height) // 2))
    return canvas


def _parse_size(size: object) -> tuple[int, int]:
    """The width and the height."""
    text = "x".join(map(str, size)) if isinstance(size, tuple | list) else str(size)
    if match := re.fullmatch(r"(\d+)(?:[xX](\d+))?", text):
        width, height = int(match[1]), int(match[2] or match[1])
        if min(width, height) >= 1 and max(width, height) <= _MAX_CANVAS:
            return width, height
    raise CosegError(
        f"Give a size such as 2000 or 1600x2000, from 1 to {_MAX_CANVAS} pixels a side, "
        f"not {size!r}."
    )


def _parse_margin(margin: object) -> tuple[int, float]:
    """A margin in pixels and as a share, one of which is 0."""
    if re.fullmatch(r"-?\d+", str(margin)):
        pixels, percent = int(str(margin)), 0.0
    elif match := re.fullmatch(r"(-?\d*\.?\d+)%", str(margin)):
        pixels, percent = 0, float(match[1])
    else:
        raise CosegError(f"Give the margin in whole pixels, not {margin!r}, or write it like 10%.")
    if not (0 <= pixels <= _MAX_MARGIN and 0 <= percent <= _MAX_PERCENT):
        raise CosegError(
            f"Give a margin from 0 to {_MAX_MARGIN} pixels or {_MAX_PERCENT}%, not {margin}."
        )
    return pixels, percent / 100


def _parse_colour(colour: str) -> tuple[int, ...]:
    with contextlib.suppress(ValueError):
        channels = ImageColor.getrgb(str(colour))
        if len(channels) == 3 and max(channels) <= 255:
            return channels
    raise CosegError(f"{colour!r} is not a solid colour. Try white, or '#f0f0f0'.")


@cache
def _srgb_profile() -> bytes:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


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
