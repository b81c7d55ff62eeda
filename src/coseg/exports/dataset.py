"""What the formats for training sets share: classes, objects, and copies of the photos."""

import functools
import posixpath
from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

from coseg.arrays import Mask
from coseg.errors import CosegError
from coseg.exports.target import Target, encode_image, listed, mask_of, source_of
from coseg.photos.decode import decode
from coseg.photos.names import mask_names
from coseg.photos.opening import open_file, open_image
from coseg.photos.orientation import stored_orientation
from coseg.results import Result

_PLAIN_FORMATS = {".jpg": ("JPEG", "MPO"), ".jpeg": ("JPEG", "MPO"), ".png": ("PNG",)}


class Dataset(Target):
    """A training set, in which each group is a class."""

    takes = frozenset({"split", "include_absent"})

    @functools.cached_property
    def classes(self) -> list[str]:
        return sorted({photo.group for photo in self.photos})

    def objects(self, photo: Result) -> Iterator[Mask]:
        """The mask of each object in a photo."""
        mask = mask_of(photo)
        if self.options.split:
            count, labels = cv2.connectedComponents(mask.view(np.uint8))
            yield from (labels == label for label in range(1, count))
        elif mask.any():
            yield mask

    def copy_name(self, photo: Result) -> str:
        """The name of `upright_copy`: the photo's own for JPEG and PNG, or else a PNG's."""
        return photo.path if _suffix(photo) in _PLAIN_FORMATS else self._png_names[photo.path]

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

    @functools.cached_property
    def _png_names(self) -> dict[str, str]:
        paths = [photo.path for photo in self.photos]
        return dict(zip(paths, mask_names(paths), strict=True))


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
