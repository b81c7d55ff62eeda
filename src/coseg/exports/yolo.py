"""An Ultralytics YOLO segmentation data set."""

from collections.abc import Sequence

import yaml

from coseg.arrays import Mask
from coseg.exports.dataset import Dataset, upright_copy
from coseg.exports.options import Options
from coseg.exports.polygons import centre_polygons
from coseg.photos.names import stem
from coseg.results import Result

_VALIDATE_EVERY = 5
_INTO_PIXEL = 0.25  # Readers that round and readers that truncate both land on the pixel.


class Yolo(Dataset):
    """``images/``, ``labels/``, and ``data.yaml`` with lists of photos to train and validate on."""

    index_names = ("data.yaml", "train.txt", "val.txt")

    def __init__(self, name: str, photos: Sequence[Result], options: Options) -> None:
        super().__init__(name, photos, options)
        self.check_listable()

    def names(self, photo: Result) -> list[str]:
        image = f"images/{self.copy_name(photo)}"
        # Ultralytics replaces the last "images", even if that is one of the user's folders.
        before, _, after = f"/{image}".rpartition("/images/")
        return [image, f"{before}/labels/{stem(after)}.txt".removeprefix("/")]

    def convert(self, photo: Result) -> list[bytes]:
        number = self.classes.index(photo.group)
        labels = "".join(row for mask in self.objects(photo) for row in rows(number, mask))
        return [upright_copy(photo), labels.encode()]

    def index(self) -> list[bytes]:
        data = {"train": "train.txt", "val": "val.txt", "names": dict(enumerate(self.classes))}
        return [yaml.safe_dump(data, sort_keys=False).encode(), *map(self._list, self._parts())]

    def notices(self) -> list[str]:
        train, validate = self._parts()
        notice = "There are too few photos to hold any out, so val.txt repeats train.txt."
        return [notice] if train == validate else []

    def _parts(self) -> tuple[list[Result], list[Result]]:
        """Hold out a fifth of each class. Going by content keeps copies of a photo together."""
        held_out = set()
        for name in self.classes:
            digests = sorted({photo.digest or "" for photo in self.photos if photo.group == name})
            held_out.update(digests[1::_VALIDATE_EVERY])
        train = [photo for photo in self.photos if photo.digest not in held_out]
        return train, [photo for photo in self.photos if photo.digest in held_out] or train

    def _list(self, photos: list[Result]) -> bytes:
        return "".join(f"./{self.names(photo)[0]}\n" for photo in photos).encode()


def rows(number: int, mask: Mask) -> list[str]:
    """The lines of a label file for an object of class `number`: one, unless it is scattered."""
    polygons = [(points + _INTO_PIXEL) / mask.shape[::-1] for points in centre_polygons(mask)]
    return [
        f"{number} {' '.join(f'{value:.7f}' for value in points.ravel().tolist())}\n"
        for points in polygons
    ]
