"""PASCAL VOC segmentation masks, as CVAT imports them ("Segmentation mask 1.1")."""

import re
from dataclasses import dataclass

import numpy as np
from PIL import Image

from coseg.core.arrays import Array
from coseg.core.errors import CosegError
from coseg.exports.dataset import Dataset
from coseg.exports.target import encode_image
from coseg.io.names import stem
from coseg.pipeline.result import Result

_MOST_LABELS = 254  # 0 is the background and 255 is void.


def _colour(index: int) -> tuple[int, ...]:
    """VOC deals the bits of an index out to red, green and blue, from their highest bit down."""
    return tuple(
        sum((index >> (3 * place + channel) & 1) << (7 - place) for place in range(3))
        for channel in range(3)
    )


_PALETTE = [_colour(index) for index in range(256)]


@dataclass
class Voc(Dataset):
    """Palette PNGs of classes and of objects, whose indices and colours match the label map."""

    index_names = ("labelmap.txt", "ImageSets/Segmentation/default.txt")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_listable()

    def check(self, photo: Result) -> None:
        super().check(photo)
        if len(self._kinds[photo.path]) > _MOST_LABELS:
            raise CosegError(
                f"voc holds at most {_MOST_LABELS} objects a photo, and {photo.path} has more. "
                "Use --merge, or export to coco."
            )

    def names(self, photo: Result) -> list[str]:
        if len(self.classes) > _MOST_LABELS:
            raise CosegError(f"voc holds at most {_MOST_LABELS} classes. Export to coco instead.")
        return [f"Segmentation{kind}/{stem(photo.path)}.png" for kind in ("Class", "Object")]

    def convert(self, photo: Result) -> list[bytes]:
        objects, classes = np.zeros((2, *photo.size), np.uint8)
        for number, each in enumerate(self.objects(photo), 1):
            objects[each.region.box][each.region.mask] = number
            classes[each.region.box][each.region.mask] = self.classes[each.kind] + 1
        return [_palette_png(classes), _palette_png(objects)]

    def index(self) -> list[bytes]:
        label_map = "".join(
            f"{label}:{red},{green},{blue}::\n"
            for label, (red, green, blue) in zip(self._labels(), _PALETTE, strict=False)
        )
        listing = "".join(f"{stem(photo.path)}\n" for photo in self.photos)
        return [label_map.encode(), listing.encode()]

    def notices(self) -> list[str]:
        return [
            f"A label map cannot hold the name {name!r}, so that class is called {label!r}."
            for name, label in zip(self.classes, self._labels()[1:], strict=True)
            if name != label
        ]

    def _labels(self) -> list[str]:
        """The background, then the classes, without what a label map takes for syntax."""
        labels = ["background"]
        for name in self.classes:
            label = re.sub(r"^[#\s]|\s$|[:\x00-\x1f\x85\u2028\u2029\ud800-\udfff]", "_", name)
            while label in labels:
                label += "_"
            labels.append(label)
        return labels


def _palette_png(indices: Array) -> bytes:
    image = Image.fromarray(indices)
    image.putpalette([value for colour in _PALETTE for value in colour])
    return encode_image(image, "PNG", compress_level=3)
