"""What a user says of one photo, in its upright pixels: hints and corrections alike."""

import hashlib
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any, Self

from coseg.arrays import Mask, Size
from coseg.png import decode_mask, encode_mask

Point = tuple[int, int]
"""``(x, y)``"""


@dataclass(frozen=True)
class Marks:
    """Points on and off the object, or the whole mask. An empty mask says the object is absent."""

    include: tuple[Point, ...] = ()
    exclude: tuple[Point, ...] = ()
    example: bytes | None = None  # A PNG, which is far smaller than the mask.

    def __bool__(self) -> bool:
        return bool(self.include or self.exclude or self.example)

    @classmethod
    def of_mask(cls, mask: Mask) -> Self:
        return cls(example=encode_mask(mask))

    def mask(self) -> Mask | None:
        return decode_mask(self.example) if self.example else None

    def fits(self, size: Size) -> bool:
        """Whether these can be the marks of a photo of `size`."""
        try:
            mask = self.mask()
        except ValueError:
            return False
        inside = (0 <= x < size[1] and 0 <= y < size[0] for x, y in self.include + self.exclude)
        return all(inside) and (mask is None or mask.shape == size)

    def fingerprint(self) -> str | None:
        """A short name that only equal marks share; None if there are no marks."""
        return hashlib.sha256(repr(self).encode()).hexdigest()[:16] if self else None

    def then(self, later: "Marks") -> "Marks":
        """These marks, followed by `later` ones, which win where the two disagree."""
        if later and (later.example or self.example):
            return later
        return Marks(
            tuple(point for point in self.include if point not in later.exclude) + later.include,
            tuple(point for point in self.exclude if point not in later.include) + later.exclude,
            self.example,
        )

    def to_json(self) -> dict[str, Any]:
        example = self.example and b64encode(self.example).decode()
        fields = {"include": self.include, "exclude": self.exclude, "example": example}
        return {name: value for name, value in fields.items() if value}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        example = fields.get("example")
        return cls(
            tuple((round(x), round(y)) for x, y in fields.get("include", ())),
            tuple((round(x), round(y)) for x, y in fields.get("exclude", ())),
            b64decode(example) if example else None,
        )
