"""The JSON files that coseg keeps. Each has a format number, so that later releases can read it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from coseg.errors import CosegError

_RERUN = "Repeat `coseg run` to write it again."


def encode_document(fields: dict[str, Any], version: int) -> bytes:
    return json.dumps({"format": version, **fields}, indent=1).encode() + b"\n"


@contextmanager
def reading(path: Path, kind: str, remedy: str = _RERUN) -> Iterator[None]:
    """Turn whatever a missing or damaged file raises while it is read into one clear error."""
    try:
        yield
    except OSError as error:
        raise CosegError(f"Cannot read {path}: {error.strerror or error}. {remedy}") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise CosegError(f"{path} is not {kind}, or is damaged: {cause}. {remedy}") from error


def check_format(fields: dict[str, Any], newest: int, path: Path) -> None:
    if not isinstance(fields["format"], int | float):
        raise ValueError("its format is not a number")
    if fields["format"] > newest:
        raise CosegError(
            f"{path} has format {fields['format']}, and this coseg reads up to format {newest}. "
            "Upgrade coseg."
        )


@contextmanager
def open_document(
    path: Path, kind: str, newest: int, remedy: str = _RERUN
) -> Iterator[dict[str, Any]]:
    """The fields of a JSON file. Interpret them inside the block, where faults are reported."""
    with reading(path, kind, remedy):
        fields = json.loads(path.read_bytes())
        check_format(fields, newest, path)
        yield fields
