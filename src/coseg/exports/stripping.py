"""JPEG and PNG files with only what decides their pixels, which are not decoded.

A location can be in EXIF, XMP, IPTC, a comment, or a video or second picture behind the first.
So these functions list what to keep, and end the file where its picture ends.
"""

import re
import struct

_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # The others occur inside a scan.
_END, _COMMENT, _APPLICATIONS = 0xD9, 0xFE, range(0xE0, 0xF0)
_COLOUR_SEGMENTS = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")
_PICTURE_CHUNKS = b"IHDR PLTE tRNS IDAT IEND iCCP sRGB gAMA cHRM cICP sBIT pHYs".split()


def stripped_jpeg(jpeg: bytes) -> bytes:
    kept, position = [jpeg[:2]], 2
    while (marker := _MARKER.search(jpeg, position)) and (kind := marker[0][1]) != _END:
        kept.append(jpeg[position : marker.start()])
        position = marker.end() + int.from_bytes(jpeg[marker.end() : marker.end() + 2])
        is_metadata = kind == _COMMENT or kind in _APPLICATIONS
        if not is_metadata or jpeg.startswith(_COLOUR_SEGMENTS, marker.end() + 2):
            kept.append(jpeg[marker.start() : position])
    return b"".join([*kept, jpeg[position : marker.start() if marker else None], b"\xff\xd9"])


def stripped_png(png: bytes) -> bytes:
    kept, position, kind = [png[:8]], 8, b""
    while kind != b"IEND" and position + 8 <= len(png):
        length, kind = struct.unpack_from(">I4s", png, position)
        if kind in _PICTURE_CHUNKS:
            kept.append(png[position : position + length + 12])
        position += length + 12
    return b"".join(kept)
