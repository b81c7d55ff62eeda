"""One photo of a run, and where its pixels come from."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from coseg.core.arrays import Size
from coseg.core.prompts import Prompt, Prompts

Source: TypeAlias = Path | bytes | Image.Image | np.ndarray
"""A file, the content of one, or pixels."""


@dataclass(frozen=True)
class Photo:
    """A named photo. Its `digest` and upright `size` are known once it is identified.

    Attributes
    ----------
    given, correction
        The prompts that came with the run, and those that were added to its output folder.
    """

    path: str
    group: str
    source: Source
    given: tuple[Prompt, ...] = ()
    correction: tuple[Prompt, ...] = ()
    digest: str = ""
    size: Size = (0, 0)

    @property
    def prompts(self) -> Prompts:
        return Prompts(self.given + self.correction, self.size)
