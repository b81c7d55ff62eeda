"""What the formats for training sets share: classes, objects, and copies of the photos."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from PIL import Image

from coseg.core.errors import CosegError
from coseg.exports.regions import Region, connected_parts
from coseg.exports.target import Target, encode_image, listed, source_of
from coseg.io.decode import decode
from coseg.io.opening import open_file, open_image
from coseg.io.orientation import stored_orientation
from coseg.pipeline.results import Result

_PLAIN_FORMATS = {".jpg": ("JPEG", "MPO"), ".jpeg": ("JPEG", "MPO"), ".png": ("PNG",)}


@dataclass(kw_only=True)
class Dataset(Target):
    """A training set, in which each group is a class."""

    split: bool = False
    include_absent: bool = False

    def covers(self, photo: Result) -> bool:
        return photo.status == "found" or (self.include_absent and photo.status == "absent")

    @cached_property
    def classes(self) -> dict[str, int]:
        """The number of each class, from 0 in the order of their names."""
        names = sorted({photo.group for photo in self.photos})
        return {name: number for number, name in enumerate(names)}

    def objects(self, photo: Result) -> Iterator[Region]:
        """Each object in a photo."""
        mask = photo.mask
        if mask.any():
            whole = Region.of(mask)
            yield from connected_parts(whole) if self.split else [whole]

    def copy_name(self, photo: Result) -> str:
        """The name of `upright_copy`: the photo's own for JPEG and PNG, or else a PNG's."""
        return photo.path if _suffix(photo) in _PLAIN_FORMATS else self.png_names[photo.path]

    def check_listable(self) -> None:
        """Refuse the names that a UTF-8 text file with one name a line would not give back."""
        unfit = [
            photo.path
            for photo in self.photos
            if photo.path.splitlines() != [photo.path.encode(errors="replace").decode().strip()]
        ]
        if unfit:
            raise CosegError(
                f"{self.name} lists photos in a text file, which cannot hold these names: "
                f"{listed(map(repr, unfit))}. Rename them and run coseg again."
            )


def upright_copy(photo: Result) -> bytes:
    """The photo as a file that looks the same to readers that apply EXIF tags and to the others."""
    source, formats = source_of(photo), _PLAIN_FORMATS.get(_suffix(photo), ())
    with open_image(source) as image:
        is_plain = image.format in formats and image.mode in ("RGB", "L")
        is_plain = is_plain and stored_orientation(image) == 1
    if is_plain:
        with open_file(source) as file:
            return file.read()
    picture = Image.fromarray(decode(source).picture)
    if "JPEG" in formats:
        return encode_image(picture, "JPEG", quality=95, subsampling="4:4:4")
    return encode_image(picture, "PNG", compress_level=1)


def _suffix(photo: Result) -> str:
    return posixpath.splitext(photo.path)[1].lower()
