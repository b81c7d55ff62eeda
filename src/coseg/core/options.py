"""The choices that the command line and Python share. Importing them costs nothing."""

from typing import Literal, TypedDict

MethodName = Literal["consensus", "shape-transfer", "adaptive"]
Quality = Literal["fast", "balanced", "best"]
Device = Literal["auto", "cpu", "cuda", "mps"]


class CutoutOptions(TypedDict, total=False):
    """The keywords of a cut-out, which `coseg.export` describes."""

    webp: bool
    jpeg: bool
    crop: bool
    size: int | tuple[int, int] | str | None
    margin: int | str | None
    background: str | None
