"""The resolution and the EXIF data that a cut-out keeps."""

import contextlib
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from coseg.core.photo import Source
from coseg.io.opening import open_image
from coseg.io.orientation import stored_orientation

_SUBJECT_AREA, _INCH = 0x9214, 2
_MOST_DPI = 10**7
_MAIN_TAGS = {
    *(Base.Make, Base.Model, Base.Software, Base.DateTime),
    *(Base.Artist, Base.Copyright, Base.ImageDescription),
}
# Maker notes can hold the location and a preview of the whole photo. The rest fits the old grid.
_CAMERA_TAGS = set(Base) - {
    *(Base.MakerNote, Base.GPSInfo, Base.XMLPacket, Base.ExifInteroperabilityOffset),
    *(Base.ExifImageWidth, Base.ExifImageHeight, Base.Orientation),
    *(Base.SubjectLocation, _SUBJECT_AREA, Base.ExifOffset),
}
_DAMAGE = (SyntaxError, ValueError, TypeError, AttributeError, struct.error)


def kept_metadata(source: Source) -> dict[str, Any]:
    """What Pillow is to save with an upright copy of a photo."""
    if isinstance(source, np.ndarray):
        return {"exif": b""}
    with open_image(source) as image:
        dpi = [float(each) for each in image.info.get("dpi", ())]
        if not (dpi and all(1 < each < _MOST_DPI for each in dpi)):
            return {"exif": _camera_exif(image, {})}
        x, y = dpi[::-1] if stored_orientation(image) > 4 else dpi
        resolution = {Base.XResolution: x, Base.YResolution: y, Base.ResolutionUnit: _INCH}
        return {"exif": _camera_exif(image, resolution), "dpi": (x, y)}


def _camera_exif(image: Image.Image, resolution: Mapping[Base, float]) -> bytes:
    """The camera, exposure, dates and author. Not the location."""
    main, camera = dict[int, Any](resolution.items()), {}
    with contextlib.suppress(*_DAMAGE):
        original = image.getexif()
        main |= _writable(original, _MAIN_TAGS)
        camera = _writable(original.get_ifd(IFD.Exif), _CAMERA_TAGS)
    if not main and not camera:
        return b""
    return _encode({**main, Base.Orientation: 1, **({IFD.Exif: camera} if camera else {})})


def _writable(tags: Mapping[int, Any], wanted: set[Base]) -> dict[int, Any]:
    """Cameras write some tags with a wrong type, which Pillow reads but will not write."""
    kept = {}
    for tag in wanted.intersection(tags):
        try:
            _encode({tag: tags[tag]} if wanted is _MAIN_TAGS else {IFD.Exif: {tag: tags[tag]}})
        except _DAMAGE:
            continue
        kept[int(tag)] = tags[tag]
    return kept


def _encode(tags: Mapping[int, Any]) -> bytes:
    exif = Image.Exif()
    exif.update(tags)
    return exif.tobytes()
