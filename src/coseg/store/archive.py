"""Dataclasses of arrays as ``.npz`` bytes: arrays and JSON, never a pickle."""

import dataclasses
import hashlib
import io
import json
import zipfile
from typing import Any, TypeVar

import msgspec
import numpy as np

Value = TypeVar("Value")

ARRAY, BYTES = "$array", "$bytes"


def pack(fields: dict[str, Any], *, compress: bool = False) -> bytes:
    """Encode a tree of dictionaries, sequences, dataclasses, arrays, bytes and JSON values."""
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(buffer, **_flatten(fields))
    return buffer.getvalue()


def content_hash(value: object) -> str:
    """A SHA-256 that only equal trees share."""
    content = hashlib.sha256()
    for array in _flatten(value).values():
        content.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
    return content.hexdigest()


def unpack(data: bytes) -> dict[str, Any]:
    """Decode what `pack` wrote, with dataclasses as dictionaries. Damage raises `ValueError`."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise ValueError("it is not a whole .npz archive")
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:

            def restore(fields: dict[str, Any]) -> Any:
                if BYTES in fields:
                    return arrays[fields[BYTES]].tobytes()
                return arrays[fields[ARRAY]] if ARRAY in fields else fields

            return dict(json.loads(arrays["index"].tobytes(), object_hook=restore))
    except Exception as error:  # zipfile, zlib and NumPy each have errors of their own.
        raise ValueError(error) from error


def rebuild(kind: type[Value], value: Any) -> Value:
    """Turn an unpacked value into a `kind`, and check it on the way."""
    return msgspec.convert(value, kind, dec_hook=lambda _, array: array)


def _flatten(tree: object) -> dict[str, Any]:
    arrays: dict[str, Any] = {}

    def reference(value: Any) -> Any:
        if isinstance(value, bytes | np.ndarray):
            name, is_bytes = str(len(arrays)), isinstance(value, bytes)
            arrays[name] = np.frombuffer(value, np.uint8) if is_bytes else value
            return {BYTES if is_bytes else ARRAY: name}
        if isinstance(value, np.generic):
            return value.item()
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}

    index = np.frombuffer(json.dumps(tree, default=reference).encode(), np.uint8)
    return {"index": index, **arrays}
