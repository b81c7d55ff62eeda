"""What a user says of one photo: an ordered list of prompts, of which a later one wins."""

import hashlib
from dataclasses import dataclass
from typing import Self, TypeAlias

import msgspec

from coseg.core.arrays import Box, Mask, Size
from coseg.core.png import decode_mask, encode_mask


class Point(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag="point"):
    """A pixel that is, or is not, on the object."""

    x: int
    y: int
    is_object: bool


class MaskPrompt(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, tag="mask"
):
    """The whole mask, which overrules all earlier prompts. An empty one says "absent"."""

    png: bytes
    is_edit: bool = False
    """Whether the user drew it into the output folder, so that no other copy of it may exist."""

    @classmethod
    def of(cls, mask: Mask) -> Self:
        return cls(encode_mask(mask))


Prompt: TypeAlias = Point | MaskPrompt


def fingerprint(prompts: tuple[Prompt, ...]) -> str | None:
    """A short name that only equal lists share; None for an empty one."""
    return hashlib.sha256(msgspec.json.encode(prompts)).hexdigest()[:16] if prompts else None


def standing_edit(prompts: tuple[Prompt, ...]) -> MaskPrompt | None:
    """The edited mask that has the last word, if any."""
    return next((p for p in prompts[-1:] if isinstance(p, MaskPrompt) and p.is_edit), None)


@dataclass(frozen=True)
class Prompts:
    """A photo's prompts, with the `size` of the pixel grid that they are given on."""

    items: tuple[Prompt, ...] = ()
    size: Size = (1, 1)

    def __bool__(self) -> bool:
        return bool(self.items)

    @property
    def is_mask(self) -> bool:
        """Whether the user has given the whole answer."""
        return bool(self.items) and isinstance(self.items[-1], MaskPrompt)

    def mask(self) -> Mask:
        """That answer, if `is_mask`."""
        return decode_mask([each for each in self.items if isinstance(each, MaskPrompt)][-1].png)

    def points(self, size: tuple[int, ...]) -> list[Point]:
        """The points that nothing later overrules, in order, on any grid over the same picture."""
        standing: list[Point] = []
        for each in self.items:
            if isinstance(each, MaskPrompt):
                standing = []
            else:
                standing = [*(p for p in standing if (p.x, p.y) != (each.x, each.y)), each]
        (height, width), (rows, columns) = self.size, size[:2]
        return [
            Point(int((p.x + 0.5) / width * columns), int((p.y + 0.5) / height * rows), p.is_object)
            for p in standing
        ]

    def has_point(self, *, is_object: bool) -> bool:
        return any(each.is_object == is_object for each in self.points(self.size))

    def cropped(self, box: Box) -> "Prompts":
        """The points inside a box of this grid, on the grid of the box."""
        rows, columns = box
        inside = (
            Point(each.x - columns.start, each.y - rows.start, each.is_object)
            for each in self.points(self.size)
            if columns.start <= each.x < columns.stop and rows.start <= each.y < rows.stop
        )
        return Prompts(tuple(inside), (rows.stop - rows.start, columns.stop - columns.start))

    def fit_their_grid(self) -> bool:
        """Whether every point is on the grid, and every mask is a PNG of its size."""
        try:
            return all(
                decode_mask(each.png).shape == self.size
                if isinstance(each, MaskPrompt)
                else 0 <= each.x < self.size[1] and 0 <= each.y < self.size[0]
                for each in self.items
            )
        except ValueError:
            return False


NO_PROMPTS = Prompts()
