"""An Ultralytics YOLO segmentation data set."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import yaml

from coseg.exports.dataset import Dataset, upright_copy
from coseg.exports.polygons import centre_polygons
from coseg.io.names import stem
from coseg.pipeline.result import Result
from coseg.vision.regions import Region

_VALIDATE_EVERY = 5
_INTO_PIXEL = 0.25  # Readers that round and readers that truncate both land on the pixel.


@dataclass
class Yolo(Dataset):
    """``images/``, ``labels/``, and ``data.yaml`` with lists of photos to train and validate on."""

    index_names = ("data.yaml", "train.txt", "val.txt")

    def __post_init__(self) -> None:
        self.check_listable()

    def names(self, photo: Result) -> list[str]:
        image = f"images/{self.copy_name(photo)}"
        # Ultralytics replaces the last "images", even if that is one of the user's folders.
        before, _, after = f"/{image}".rpartition("/images/")
        return [image, f"{before}/labels/{stem(after)}.txt".removeprefix("/")]

    def convert(self, photo: Result) -> list[bytes]:
        number = self.classes[photo.group]
        labels = "".join(row for each in self.objects(photo) for row in rows(number, each))
        return [upright_copy(photo), labels.encode()]

    def index(self) -> list[bytes]:
        data = {"train": "train.txt", "val": "val.txt", "names": dict(enumerate(self.classes))}
        return [yaml.safe_dump(data, sort_keys=False).encode(), *map(self._list, self._parts)]

    def notices(self) -> list[str]:
        train, validate = self._parts
        notice = "There are too few photos to hold any out, so val.txt repeats train.txt."
        return [notice] if train == validate else []

    @cached_property
    def _parts(self) -> tuple[list[Result], list[Result]]:
        """Hold out a fifth of each class. Going by content keeps copies of a photo together."""
        classes = defaultdict(set)
        for photo in self.photos:
            classes[photo.group].add(photo.digest or "")
        held_out = {
            digest for digests in classes.values() for digest in sorted(digests)[1::_VALIDATE_EVERY]
        }
        train = [photo for photo in self.photos if photo.digest not in held_out]
        return train, [photo for photo in self.photos if photo.digest in held_out] or train

    def _list(self, photos: list[Result]) -> bytes:
        return "".join(f"./{self.names(photo)[0]}\n" for photo in photos).encode()


def rows(number: int, region: Region) -> list[str]:
    """The lines of a label file for an object of class `number`: one, unless it is scattered."""
    polygons = [
        (points + region.corner + _INTO_PIXEL) / region.size[::-1]
        for points in centre_polygons(region.mask)
    ]
    return [
        f"{number} {' '.join(f'{value:.7f}' for value in points.ravel().tolist())}\n"
        for points in polygons
    ]
