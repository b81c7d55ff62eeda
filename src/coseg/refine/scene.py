"""What a stage may know of its photo."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from coseg.core.errors import UnreadablePhotoError
from coseg.core.photo import Photo
from coseg.io.decode import Decoded, decode
from coseg.io.identity import change_of


@dataclass(frozen=True)
class Scene:
    """A photo with its group's `model`. It is seen at about `pixels`, or else at full size."""

    photo: Photo
    model: Any = None
    pixels: int | None = None

    @cached_property
    def decoded(self) -> Decoded:
        """The pixels, if the photo still has the digest under which all its results are cached."""
        source = self.photo.source
        decoded = decode(source, self.pixels)
        if isinstance(source, Path) and (change := change_of(source, self.photo.digest)):
            raise UnreadablePhotoError(f"it {change} during the run; repeat the run")
        return decoded
