"""What the formats for training sets share: classes, objects, and copies of the photos."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from PIL import Image

from coseg.core.errors import CosegError, listed
from coseg.exports.stripping import stripped_jpeg, stripped_png
from coseg.exports.target import Target, encode_image
from coseg.io.decode import decode, read_layers
from coseg.io.opening import open_file, open_image
from coseg.io.orientation import stored_orientation
from coseg.pipeline.result import Result, source_of
from coseg.vision.regions import Region, connected_parts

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
        """The name of `upright_copy`: the photo's own, unless the copy is made anew as a PNG."""
        file = photo.source
        is_own = file and (file.suffix.lower() == ".png" or _is_plain(file))
        return photo.path if is_own else self.png_names[photo.path]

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
    """The photo's pixels without its metadata, alike to readers that apply EXIF tags or do not."""
    source = source_of(photo)
    if isinstance(source, Path) and _is_plain(source):
        with open_file(source) as file:
            return (stripped_png if source.suffix.lower() == ".png" else stripped_jpeg)(file.read())
    layers, _ = read_layers(source)
    if layers.mode in ("RGB", "L") and layers.alpha is None:
        pixels, profile = layers.colour, layers.profile
    else:
        pixels, profile = decode(source).picture, None
    return encode_image(Image.fromarray(pixels), "PNG", compress_level=1, icc_profile=profile)


def _is_plain(source: Path) -> bool:
    """Whether every reader sees the file's pixels as coseg does."""
    with open_image(source) as image:
        is_named_rightly = image.format in _PLAIN_FORMATS.get(source.suffix.lower(), ())
        return is_named_rightly and image.mode in ("RGB", "L") and stored_orientation(image) == 1
