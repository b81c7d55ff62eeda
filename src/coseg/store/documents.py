"""The JSON files that coseg keeps. Each has a format number, so that later releases can read it."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from coseg.core.errors import CosegError


class Record(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Part of a document. A key that is unknown, or a value of the wrong type, is refused."""


def encode_document(document: Record) -> bytes:
    # Unlike msgspec's own encoder, this one can write file names that are not valid Unicode.
    return json.dumps(msgspec.to_builtins(document), indent=1).encode() + b"\n"


def decode_document(path: Path) -> Any:
    """The JSON in a file, in any of the Unicode encodings that editors save."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise ValueError(f"the key `{key}` is repeated")
        return fields

    return json.loads(path.read_bytes(), object_pairs_hook=without_repeats)


@contextmanager
def reading(path: Path, kind: str, remedy: str) -> Iterator[None]:
    """Turn whatever a missing or damaged file raises while it is read into one clear error."""
    try:
        yield
    except OSError as error:
        raise CosegError(f"Cannot read {path}: {error.strerror or error}. {remedy}") from error
    except (ValueError, LookupError, TypeError, msgspec.ValidationError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise CosegError(f"{path} is not {kind}, or is damaged: {cause}. {remedy}") from error


def format_of(fields: dict[str, Any], newest: int, path: Path) -> int:
    """A document's format, if this release knows it."""
    if not isinstance(number := fields["format"], int):
        raise ValueError("its format is not a number")
    if number > newest:
        raise CosegError(
            f"{path} has format {number}, and this coseg reads up to format {newest}. "
            "Upgrade coseg."
        )
    return number
