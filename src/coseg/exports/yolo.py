"""An Ultralytics YOLO segmentation data set."""

import posixpath
from dataclasses import dataclass
from functools import cached_property

import yaml

from coseg.exports.dataset import Dataset, upright_copy
from coseg.exports.polygons import centre_polygon
from coseg.io.names import mask_names, stem
from coseg.pipeline.result import Result
from coseg.vision.regions import Region

_INTO_PIXEL = 0.25  # Readers that round and readers that truncate both land on the pixel.


@dataclass
class Yolo(Dataset):
    """Flat folders ``train`` and ``val`` in ``images/`` and ``labels/``, and ``data.yaml``."""

    index_names = ("data.yaml",)

    def names(self, photo: Result) -> list[str]:
        name = f"{'val' if photo.path in self.validation else 'train'}/{self._stems[photo.path]}"
        extension = posixpath.splitext(self.copy_name(photo))[1]
        return [f"images/{name}{extension}", f"labels/{name}.txt"]

    def convert(self, photo: Result) -> list[bytes]:
        labels = "".join(row(self.classes[each.kind], each.region) for each in self.objects(photo))
        return [upright_copy(photo), labels.encode()]

    def index(self) -> list[bytes]:
        # Ultralytics cannot do without photos to validate on.
        parts = {"train": "images/train", "val": f"images/{'val' if self.validation else 'train'}"}
        data = parts | {"names": dict(enumerate(self.classes))}
        return [yaml.safe_dump(data, sort_keys=False).encode()]

    def notices(self) -> list[str]:
        return self.split_notices()

    @cached_property
    def _stems(self) -> dict[str, str]:
        """A name without folders for each photo, which no other has."""
        paths = [photo.path for photo in self.photos]
        names = mask_names([path.replace("/", "_") for path in paths])
        return dict(zip(paths, map(stem, names), strict=True))


def row(number: int, region: Region) -> str:
    """The line of a label file for an object of class `number`."""
    points = (centre_polygon(region.mask) + region.corner + _INTO_PIXEL) / region.size[::-1]
    return f"{number} {' '.join(f'{value:.7f}' for value in points.ravel().tolist())}\n"
