"""Opening an image file: the formats, the size limit, and what each failure means to a user."""

import contextlib
import io
import os
import stat
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from PIL import Image, ImageFile, PngImagePlugin, UnidentifiedImageError

from coseg.core.errors import CosegError, UnreadablePhotoError

MAX_PIXELS = 250_000_000

# Pillow goes by content, and some of its other readers start programs, such as Ghostscript.
_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "JPEG2000", "AVIF"]
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_TOO_LARGE = f"it has more than {MAX_PIXELS // 10**6} megapixels; make a smaller copy"

with contextlib.suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()
    _FORMATS.append("HEIF")

# Pillow's limit is a global, and below ours. Above ours, a refusal replaces its warning.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
warnings.filterwarnings("ignore", f".* limit of {MAX_PIXELS} ", Image.DecompressionBombWarning)
# Editors put more than its 1 MB of history in one chunk. The limit on all of a file's text stays.
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, 16 << 20)

_loading = threading.Lock()


@contextlib.contextmanager
def open_file(path: Path) -> Iterator[io.BufferedReader]:
    """Open a regular file. Whatever goes wrong in the block becomes `UnreadablePhotoError`."""
    with _explained():
        if not stat.S_ISREG(path.stat().st_mode):
            raise UnreadablePhotoError("it is not a file; give a photo")
        with path.open("rb") as file:
            yield file


@contextlib.contextmanager
def open_image(source: Path | bytes | Image.Image) -> Iterator[Image.Image]:
    """Read a file's header and check its size, or load a caller's image, which stays open.

    Whatever goes wrong in the block becomes `UnreadablePhotoError`.
    """
    if isinstance(source, Image.Image):
        with _explained():
            check_size(source.height, source.width)
            with _loading:  # A lazy image may be given twice, and has one file position.
                source.load()
            yield source
    else:
        opened = open_file(source) if isinstance(source, Path) else io.BytesIO(source)
        with _explained(), opened as file, contextlib.closing(_identify(file)) as image:
            check_size(image.height, image.width)
            _scale_colour_key(image)
            yield image


def check_size(height: int, width: int) -> None:
    """Refuse a picture that has no pixels or more than `MAX_PIXELS`."""
    if height * width > MAX_PIXELS:
        raise UnreadablePhotoError(_TOO_LARGE)
    if height * width == 0:
        raise UnreadablePhotoError("it has no pixels; leave it out")


def _identify(file: BinaryIO) -> ImageFile.ImageFile:
    try:
        return Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        file.seek(0)
        start = file.read(12)
    if not start:
        raise UnreadablePhotoError("the file is empty; copy it again")
    if start[4:8] == b"ftyp" and start[8:] in _HEIF_BRANDS and "HEIF" not in _FORMATS:
        raise UnreadablePhotoError(
            'HEIC needs the [heif] extra; in the coseg folder: pip install ".[heif]"'
        )
    raise UnreadablePhotoError(
        "it is damaged, or not in a supported format; save it as JPEG or PNG"
    )


def _scale_colour_key(image: ImageFile.ImageFile) -> None:
    """Pillow brings a PNG's samples to 8 bits, but not the value that stands for transparent."""
    if image.format != "PNG" or (key := image.info.get("transparency")) is None:
        return
    samples = image.tile[0].args
    if samples == "RGB;16B" and max(key) > 255:
        image.info["transparency"] = tuple(value >> 8 for value in key)
    elif samples in ("L;2", "L;4") and key <= (white := 3 if samples == "L;2" else 15):
        image.info["transparency"] = key * 255 // white


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except CosegError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise UnreadablePhotoError(_TOO_LARGE) from error
    except MemoryError as error:
        raise UnreadablePhotoError("it does not fit in memory; make a smaller copy") from error
    except Exception as error:  # On damaged data, decoders raise errors of almost any type.
        if isinstance(error, OSError) and error.errno:
            cause = (
                f"it cannot be read ({os.strerror(error.errno)}); check its path and permissions"
            )
        else:
            detail = " ".join(str(error).split()) or type(error).__name__
            cause = f"it is damaged or incomplete ({detail}); copy it again"
        raise UnreadablePhotoError(cause) from error
