"""What every target has in common."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from PIL import Image

from coseg.arrays import Mask
from coseg.errors import CosegError
from coseg.exports.options import Options
from coseg.results import Result

_MOST_NAMED = 20


class Target(ABC):
    """One format. It names all its files before it makes any, so that a refusal writes nothing."""

    takes: ClassVar[frozenset[str]] = frozenset()
    """The options that it honours."""
    needs_every_mask: ClassVar[bool] = False
    """Whether the tool reads the user's own photos, and so would meet one that has no mask."""
    index_names: ClassVar[tuple[str, ...]] = ()
    """The files that describe the whole export."""

    def __init__(self, name: str, photos: Sequence[Result], options: Options) -> None:
        self.name = name
        self.photos = photos
        self.options = options

    @abstractmethod
    def names(self, photo: Result) -> list[str]:
        """The files of one photo, relative to the export's folder."""

    @abstractmethod
    def convert(self, photo: Result) -> list[bytes]:
        """The content of each of `names`. Threads call this side by side."""

    def index(self) -> list[bytes]:
        """The content of each of `index_names`, once every photo is converted."""
        return []

    def notices(self) -> list[str]:
        """What the user should know, once every photo is converted."""
        return []


def source_of(photo: Result) -> Path:
    if photo.source is None:
        raise CosegError("These photos were given in memory. To export, segment them as files.")
    return photo.source


def mask_of(photo: Result) -> Mask:
    """The photo's mask, which the user may have edited since the run."""
    mask = photo.mask
    if mask.shape != photo.size:
        raise CosegError(f"{photo.mask_name} no longer has the size of its photo. Run coseg again.")
    return mask


def encode_image(image: Image.Image, format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def listed(names: Iterable[str]) -> str:
    """Names for a message, which stays readable if there are thousands."""
    names = list(names)
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")
