"""The benchmark sets: ``<set>/images/<group>/<photo>`` and ``<set>/masks/<group>/<stem>.png``."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from coseg.core.arrays import Mask

SETS = ("captures", "icoseg", "voc", "fashion", "davis", "msrc", "distractors")


@dataclass(frozen=True)
class Group:
    """One co-segmentation problem."""

    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_held_out(self) -> bool:
        """Whether it had no part in choosing how outlines are drawn."""
        if self.folder.parents[1].name == "captures":
            return self.name in ("bunny", "mother-child")
        return sorted(self.folder.parent.iterdir()).index(self.folder) % 4 == 3

    @property
    def photos(self) -> list[Path]:
        return sorted(self.folder.iterdir())

    def truth(self, photo: Path) -> Mask:
        with Image.open(self.folder.parents[1] / "masks" / self.name / f"{photo.stem}.png") as file:
            return np.asarray(file.convert("L")) > 127


def groups_of(data: Path, name: str) -> list[Group]:
    """The groups of a set (``icoseg``), a subset (``icoseg/teng-16``) or one (``voc/bird``)."""
    set_name, _, part = name.partition("/")
    images = data / set_name / "images"
    if not part:
        return [Group(folder) for folder in sorted(images.iterdir())]
    if (images / part).is_dir():
        return [Group(images / part)]
    subsets = json.loads((data / set_name / "subsets.json").read_text())
    return [Group(images / group) for group in subsets[part]]
