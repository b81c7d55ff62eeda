"""Dataclasses of arrays as ``.npz`` bytes: arrays and JSON, never a pickle."""

import dataclasses
import io
import json
import zipfile
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from coseg.arrays import Array

ARRAY = "$array"


def pack(fields: dict[str, Any], *, compress: bool = False) -> bytes:
    """Encode a tree of dictionaries, sequences, dataclasses, arrays, bytes and JSON values."""
    arrays: dict[str, Any] = {}

    def flatten(value: Any) -> Any:
        if isinstance(value, bytes):
            value = np.frombuffer(value, np.uint8)
        if isinstance(value, np.ndarray):
            name = str(len(arrays))
            arrays[name] = value
            return {ARRAY: name}
        if isinstance(value, np.generic):
            return value.item()
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}

    index = np.frombuffer(json.dumps(fields, default=flatten).encode(), np.uint8)
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(buffer, index=index, **arrays)
    return buffer.getvalue()


def unpack(data: bytes) -> dict[str, Any]:
    """Decode what `pack` wrote, with dataclasses as dictionaries. Damage raises `ValueError`."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise ValueError("it is not a whole .npz archive")
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:

            def restore(fields: dict[str, Any]) -> dict[str, Any] | Array:
                return arrays[fields[ARRAY]] if ARRAY in fields else fields

            return dict(json.loads(arrays["index"].tobytes(), object_hook=restore))
    except Exception as error:  # zipfile, zlib and NumPy each have errors of their own.
        raise ValueError(error) from error


def rebuild(kind: Any, value: Any) -> Any:
    """Turn an unpacked value into the dataclass, tuple or bytes that `kind` names."""
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        annotations = get_type_hints(kind)
        return kind(**{name: rebuild(annotations[name], field) for name, field in value.items()})
    if kind is bytes:
        return value.tobytes()
    if get_origin(kind) is tuple:
        return tuple(rebuild(get_args(kind)[0], item) for item in value)
    return value
