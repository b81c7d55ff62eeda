"""What a caller can ask of an export, and what it gets back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from coseg.core.options import CutoutOptions

TargetName = Literal[
    "cutout",
    "alpha",
    "colmap",
    "nerfstudio",
    "meshroom",
    "metashape",
    "kohya",
    "onetrainer",
    "coco",
    "yolo",
    "voc",
]


class Options(CutoutOptions, total=False):
    """The keywords of `coseg.export`. A target has those that it honours as fields."""

    grow: int
    invert: bool
    polygons: bool
    merge: bool
    split: bool
    include_absent: bool


@dataclass(frozen=True, kw_only=True)
class Exported:
    """What an export did. Photos are named by `Result.path`.

    Attributes
    ----------
    files
        The files that it consists of.
    gallery
        For pictures, a page beside the files that shows them all.
    photos
        The photos that it covers.
    absent
        The photos without the object, whether it covers them or not.
    failed
        The photos that have no mask, and were left out.
    added
        The photos that came after the run, and were left out.
    instances
        For a data set, how many each class has.
    notices
        What the user should know before using the files.
    """

    files: tuple[Path, ...]
    gallery: Path | None
    photos: tuple[str, ...]
    absent: tuple[str, ...]
    failed: tuple[str, ...]
    added: tuple[str, ...]
    instances: dict[str, int]
    notices: tuple[str, ...]
