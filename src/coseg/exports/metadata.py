"""The EXIF data that a cut-out keeps."""

import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.ExifTags import IFD, Base

from coseg.io.opening import open_image

_SUBJECT_AREA = 0x9214
_MAIN_TAGS = {
    *(Base.Make, Base.Model, Base.Software, Base.DateTime),
    *(Base.Artist, Base.Copyright, Base.ImageDescription),
    *(Base.XResolution, Base.YResolution, Base.ResolutionUnit),
}
# Maker notes can hold the location and a preview of the whole photo. The rest fits the old grid.
_CAMERA_TAGS = set(Base) - {
    *(Base.MakerNote, Base.GPSInfo, Base.XMLPacket, Base.ExifInteroperabilityOffset),
    *(Base.ExifImageWidth, Base.ExifImageHeight, Base.Orientation),
    *(Base.SubjectLocation, _SUBJECT_AREA, Base.ExifOffset),
}
_DAMAGE = (SyntaxError, ValueError, TypeError, AttributeError, struct.error)


def camera_exif(source: Path) -> bytes:
    """The camera, exposure, dates and author of a photo, for an upright copy. Not its location."""
    with open_image(source) as image:
        try:
            original = image.getexif()
            main = _writable(original, _MAIN_TAGS)
            camera = _writable(original.get_ifd(IFD.Exif), _CAMERA_TAGS)
        except _DAMAGE:
            return b""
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
