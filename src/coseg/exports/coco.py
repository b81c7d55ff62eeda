"""COCO instance annotations."""

import json
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as run_lengths

from coseg import __version__
from coseg.exports.dataset import Dataset, upright_copy
from coseg.pipeline.result import Result
from coseg.vision.regions import Region


@dataclass(kw_only=True)
class Coco(Dataset):
    """The annotations and the photos that they name, in the layout that CVAT exchanges."""

    polygons: bool = False

    index_names = tuple(
        f"annotations/instances_{part}.json" for part in ("default", "train", "val")
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self._shapes: dict[str, list[dict[str, Any]]] = {}

    def names(self, photo: Result) -> list[str]:
        return [f"images/default/{self.copy_name(photo)}"]

    def convert(self, photo: Result) -> list[bytes]:
        self._shapes[photo.path] = [
            {"category_id": self.classes[each.kind] + 1, "score": each.confidence}
            | shape(each.region, polygons=self.polygons)
            for each in self.objects(photo)
        ]
        return [upright_copy(photo)]

    def index(self) -> list[bytes]:
        everything = {photo.path for photo in self.photos}
        return list(
            map(self._document, (everything, everything - self.validation, self.validation))
        )

    def notices(self) -> list[str]:
        return self.split_notices()

    def _document(self, paths: set[str]) -> bytes:
        """The annotations of some photos. A photo has the same id in every file."""
        images, annotations = [], list[dict[str, Any]]()
        for image_id, photo in enumerate(self.photos, 1):
            if photo.path in paths:
                (height, width), name = photo.size, self.copy_name(photo)
                images.append({"id": image_id, "file_name": name, "width": width, "height": height})
                for each in self._shapes[photo.path]:
                    annotations.append({"id": len(annotations) + 1, "image_id": image_id, **each})
        document = {
            "info": {"description": f"Masks by coseg {__version__}"},
            "licenses": [],
            "categories": [
                {"id": number + 1, "name": name, "supercategory": ""}
                for name, number in self.classes.items()
            ],
            "images": images,
            "annotations": annotations,
        }
        return json.dumps(document, separators=(",", ":")).encode()


def shape(region: Region, *, polygons: bool) -> dict[str, Any]:
    """The part of an annotation that describes an object."""
    return {
        "iscrowd": 0,  # Some converters drop crowds, and scoring treats them differently.
        "area": int(np.count_nonzero(region.mask)),
        "bbox": [*region.corner, *region.mask.shape[::-1]],
        "segmentation": _polygons(region) if polygons else _runs(region),
    }


def _polygons(region: Region) -> list[list[float]]:
    from coseg.exports.polygons import corner_polygons  # SciPy is slow to import.

    return [(points + region.corner).ravel().tolist() for points in corner_polygons(region.mask)]


def _runs(region: Region) -> dict[str, Any]:
    """Run lengths down the photo's columns, of which only the region's own are looked at."""
    (height, width), (rows, columns) = region.size, region.box
    strip = np.zeros((region.mask.shape[1], height), np.uint8)
    strip[:, rows] = cv2.transpose(region.mask.view(np.uint8))
    is_edge = np.diff(strip.ravel().view(bool), prepend=False, append=False)
    edges = np.flatnonzero(is_edge) + columns.start * height
    counts = np.trim_zeros(np.diff(edges, prepend=0, append=height * width), "b")
    runs = run_lengths.frPyObjects({"size": region.size, "counts": counts}, height, width)
    return {"size": [height, width], "counts": runs["counts"].decode()}
