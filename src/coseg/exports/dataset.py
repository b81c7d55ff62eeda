"""What the formats for training sets share: classes, objects, and copies of the photos."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from pathlib import Path

import numpy as np
from PIL import Image

from coseg.core.arrays import Floats
from coseg.core.errors import CosegError, listed
from coseg.exports.stripping import stripped_jpeg, stripped_png
from coseg.exports.target import Target, encode_image
from coseg.exports.validation import held_out, thumbnail
from coseg.io.decode import decode, read_layers
from coseg.io.opening import open_file, open_image
from coseg.io.orientation import stored_orientation
from coseg.pipeline.detection import Detection
from coseg.pipeline.result import Result, source_of
from coseg.vision.regions import Region, connected_parts

_PLAIN_FORMATS = {".jpg": ("JPEG", "MPO"), ".jpeg": ("JPEG", "MPO"), ".png": ("PNG",)}


@dataclass(kw_only=True)
class Dataset(Target):
    """A training set, in which each kind is a class."""

    merge: bool = False
    split: bool = False
    include_absent: bool = False

    def __post_init__(self) -> None:
        if self.merge and self.split:
            raise CosegError("--merge and --split each say what an object is. Give one of them.")
        self._kinds: dict[str, list[str]] = {}
        self._thumbnails: dict[str, Floats] = {}

    def covers(self, photo: Result) -> bool:
        return photo.status == "found" or (self.include_absent and photo.status == "absent")

    def check(self, photo: Result) -> None:
        """Divide the mask. The classes, the split and so the files' names follow from that."""
        self._kinds[photo.path] = [each.kind for each in self.objects(photo)]
        self._thumbnails[photo.path] = thumbnail(photo.preview())

    @cached_property
    def classes(self) -> dict[str, int]:
        """The number of each class, from 0 in the order of their names."""
        return {name: number for number, name in enumerate(self.counts())}

    def counts(self) -> dict[str, int]:
        return dict(sorted(Counter(chain(*self._kinds.values())).items()))

    @cached_property
    def validation(self) -> set[str]:
        """The paths of the photos that are held out. Neither names nor order have a say in it."""
        paths = [photo.path for photo in sorted(self.photos, key=lambda each: str(each.digest))]
        thumbnails = np.array([self._thumbnails[path] for path in paths])
        return set(compress(paths, held_out(thumbnails, [set(self._kinds[p]) for p in paths])))

    def split_notices(self) -> list[str]:
        lacking = self.classes.keys() - {kind for p in self.validation for kind in self._kinds[p]}
        notice = "There are too few distinct photos to hold any out for validation, of:"
        return [f"{notice} {listed(sorted(lacking))}."] if lacking else []

    def objects(self, photo: Result) -> list[Detection]:
        """Each object in a photo."""
        if not (self.merge or self.split):
            return photo.instances
        if not (mask := photo.mask).any():
            return []
        regions = connected_parts(Region.of(mask)) if self.split else [Region.of(mask)]
        if not (photo.recipe.sorting and photo.recipe.sorting.by_instance):
            return [Detection(each, photo.group, photo.confidence) for each in regions]
        instances = photo.instances
        return [Detection(each, _main_kind(each, instances), photo.confidence) for each in regions]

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


def _main_kind(region: Region, instances: list[Detection]) -> str:
    return max(instances, key=lambda each: each.mask[region.box][region.mask].sum()).kind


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
