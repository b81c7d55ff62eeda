"""What every target has in common."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from PIL import Image

from coseg.io.names import mask_names
from coseg.pipeline.result import Result
from coseg.pipeline.results import Results

GALLERY = "index.html"
"""The page that shows an export's pictures."""


@dataclass
class Target(ABC):
    """One format. It names all its files before it makes any, so that a refusal writes nothing.

    The keyword-only fields of a subclass are the options that it honours.
    """

    name: str
    results: Results

    needs_every_mask: ClassVar[bool] = False
    """Whether the tool reads the user's own photos, and so would meet one that has no mask."""
    index_names: ClassVar[tuple[str, ...]] = ()
    """The files that describe the whole export."""

    @cached_property
    def photos(self) -> list[Result]:
        """The photos that the export covers."""
        return [photo for photo in self.results if self.covers(photo)]

    @cached_property
    def png_names(self) -> dict[str, str]:
        """For each photo's path, a PNG name of its own, by the rules of a run's ``masks/``."""
        paths = [photo.path for photo in self.photos]
        return dict(zip(paths, mask_names(paths), strict=True))

    def covers(self, photo: Result) -> bool:
        return photo.status != "failed"

    def check(self, photo: Result) -> None:  # noqa: B027 (most formats hold any mask)
        """Look at a photo before any file is named, and refuse one that the format cannot hold."""

    @abstractmethod
    def names(self, photo: Result) -> list[str]:
        """The files of one photo, relative to the export's folder."""

    @abstractmethod
    def convert(self, photo: Result) -> list[bytes]:
        """The content of each of `names`. Threads call this side by side."""

    def index(self) -> list[bytes]:
        """The content of each of `index_names`, once every photo is converted."""
        return []

    def counts(self) -> dict[str, int]:
        """How many instances each class has, in a format that has classes."""
        return {}

    def notices(self) -> Iterable[str]:
        """What the user should know, once every photo is converted."""
        return []


def encode_image(image: Image.Image, format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()
