"""COCO instance annotations."""

import json
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as run_lengths

from coseg import __version__
from coseg.arrays import Mask
from coseg.exports.dataset import Dataset, upright_copy
from coseg.exports.options import Options
from coseg.exports.polygons import corner_polygons
from coseg.results import Result


class Coco(Dataset):
    """The annotations and the photos that they name, in the layout that CVAT exchanges."""

    takes = Dataset.takes | {"polygons"}
    index_names = ("annotations/instances_default.json",)

    def __init__(self, name: str, photos: Sequence[Result], options: Options) -> None:
        super().__init__(name, photos, options)
        self._shapes: dict[str, list[dict[str, Any]]] = {}

    def names(self, photo: Result) -> list[str]:
        return [f"images/default/{self.copy_name(photo)}"]

    def convert(self, photo: Result) -> list[bytes]:
        shapes = [shape(mask, polygons=self.options.polygons) for mask in self.objects(photo)]
        self._shapes[photo.path] = shapes
        return [upright_copy(photo)]

    def index(self) -> list[bytes]:
        category_ids = {name: number for number, name in enumerate(self.classes, 1)}
        images, annotations = [], list[dict[str, Any]]()
        for image_id, photo in enumerate(self.photos, 1):
            (height, width), name = photo.size, self.copy_name(photo)
            images.append({"id": image_id, "file_name": name, "width": width, "height": height})
            for each in self._shapes[photo.path]:
                ids = {"image_id": image_id, "category_id": category_ids[photo.group]}
                annotations.append({"id": len(annotations) + 1, **ids, **each})
        document = {
            "info": {"description": f"Masks by coseg {__version__}"},
            "licenses": [],
            "categories": [
                {"id": number, "name": name, "supercategory": ""}
                for name, number in category_ids.items()
            ],
            "images": images,
            "annotations": annotations,
        }
        return [json.dumps(document, separators=(",", ":")).encode()]


def shape(mask: Mask, *, polygons: bool) -> dict[str, Any]:
    """The part of an annotation that describes a mask which is not empty."""
    segmentation: Any
    if polygons:
        segmentation = [polygon.ravel().tolist() for polygon in corner_polygons(mask)]
    else:
        by_columns = cv2.transpose(mask.view(np.uint8)).T  # Faster than np.asfortranarray.
        counts = run_lengths.encode(by_columns)["counts"].decode()
        segmentation = {"size": list(mask.shape), "counts": counts}
    return {
        "iscrowd": 0,  # Some converters drop crowds, and scoring treats them differently.
        "area": int(np.count_nonzero(mask)),
        "bbox": list(cv2.boundingRect(mask.view(np.uint8))),
        "segmentation": segmentation,
    }
