"""What a user says of one photo: an ordered list of prompts, each of which edits its mask."""

import hashlib
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self, TypeAlias

import msgspec

from coseg.core.arrays import Mask, Size
from coseg.core.png import decode_mask, encode_mask

WIDEST_STROKE = 10_000


class _Prompt(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Point(_Prompt, frozen=True, tag="point"):
    """The thing at this pixel is, or is not, the object."""

    x: int
    y: int
    is_object: bool
    zoom: Annotated[float, msgspec.Meta(ge=1)] = 1
    """How far the user had zoomed in. A closer point means a smaller part."""

    @property
    def pixels(self) -> tuple[tuple[int, int], ...]:
        return ((self.x, self.y),)


class BoxPrompt(_Prompt, frozen=True, tag="box"):
    """The thing that fills this box is, or is not, the object. It ends before `x1` and `y1`."""

    x0: int
    y0: int
    x1: int
    y1: int
    is_object: bool = True

    def __post_init__(self) -> None:
        if self.x0 >= self.x1 or self.y0 >= self.y1:
            raise ValueError("a box must have x0 below x1, and y0 below y1")

    @property
    def pixels(self) -> tuple[tuple[int, int], ...]:
        return (self.x0, self.y0), (self.x1 - 1, self.y1 - 1)


class Stroke(_Prompt, frozen=True, tag="stroke"):
    """Exactly what lies within half of `width` of the line through these ``(x, y)`` pixels."""

    pixels: Annotated[tuple[tuple[int, int], ...], msgspec.Meta(min_length=1)]
    width: Annotated[int, msgspec.Meta(ge=1, le=WIDEST_STROKE)]
    is_object: bool


class MaskPrompt(_Prompt, frozen=True, tag="mask"):
    """The whole mask, in place of all that came before. An empty one says "absent"."""

    png: bytes
    is_edit: bool = False
    """Whether the user drew it into the output folder, so that no other copy of it may exist."""
    role: Literal["example", "start", "approved"] = "example"
    """All but an example are masks that coseg showed, and so have nothing to teach it: the one
    on which the user began to work, and one that the user called correct."""

    @classmethod
    def of(cls, mask: Mask) -> Self:
        return cls(encode_mask(mask))


class Withdrawal(_Prompt, frozen=True, tag="withdrawal"):
    """Takes back a prompt that came with the run, and would come again with the next."""

    prompt: Point | BoxPrompt


Selection: TypeAlias = Point | BoxPrompt
Step: TypeAlias = Point | BoxPrompt | Stroke
Prompt: TypeAlias = Point | BoxPrompt | Stroke | MaskPrompt | Withdrawal


def fingerprint(prompts: tuple[Prompt, ...]) -> str | None:
    """A short name that only equal lists share; None for an empty one."""
    return hashlib.sha256(msgspec.json.encode(prompts)).hexdigest()[:16] if prompts else None


def standing_edit(prompts: tuple[Prompt, ...]) -> MaskPrompt | None:
    """The edited mask that has the last word, if any."""
    return next((p for p in prompts[-1:] if isinstance(p, MaskPrompt) and p.is_edit), None)


def has_role(prompt: Prompt, *roles: str) -> bool:
    return isinstance(prompt, MaskPrompt) and prompt.role in roles


@dataclass(frozen=True)
class Prompts:
    """A photo's prompts, with the `size` of the pixel grid that they are given on."""

    items: tuple[Prompt, ...] = ()
    size: Size = (1, 1)

    def __bool__(self) -> bool:
        return bool(self.standing)

    @property
    def standing(self) -> tuple[Step | MaskPrompt, ...]:
        """Those that are neither withdrawn nor overruled by an example."""
        standing: list[Step | MaskPrompt] = []
        for each in self.items:
            if isinstance(each, Withdrawal):
                standing = [other for other in standing if other != each.prompt]
            else:
                standing = [each] if has_role(each, "example") else [*standing, each]
        return tuple(standing)

    @property
    def is_mask(self) -> bool:
        """Whether the user has given the whole answer."""
        return any(isinstance(each, MaskPrompt) for each in self.standing[-1:])

    @property
    def base(self) -> MaskPrompt | None:
        """The latest mask, which takes the place of the method's."""
        return next((p for p in reversed(self.standing) if isinstance(p, MaskPrompt)), None)

    @property
    def steps(self) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
        """The steps that `base` holds already, and those that are yet to be made on it."""
        held: list[Step] = []
        fresh: list[Step] = []
        for each in self.standing:
            held, fresh = (
                (held + fresh, []) if isinstance(each, MaskPrompt) else (held, [*fresh, each])
            )
        return tuple(held), tuple(fresh)

    @property
    def teaching(self) -> Self:
        """Those that speak of the whole group. Strokes and approvals stay in their own photo."""
        first, *rest = self.standing or [None]
        kept = [first, *(each for each in rest if each and not has_role(each, "approved"))]
        items = tuple(each for each in kept if each and not isinstance(each, Stroke))
        is_news = not all(has_role(each, "start", "approved") for each in items)
        return replace(self, items=items * is_news)

    def fit_their_grid(self) -> bool:
        """Whether every pixel is on the grid, and every mask is a PNG of its size."""
        height, width = self.size
        try:
            return all(
                decode_mask(each.png).shape == self.size
                if isinstance(each, MaskPrompt)
                else all(0 <= x < width and 0 <= y < height for x, y in each.pixels)
                for each in self.items
                if not isinstance(each, Withdrawal)
            )
        except ValueError:
            return False
