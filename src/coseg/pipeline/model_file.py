"""Saving what a method learned, and loading it for other photos."""

import os
from pathlib import Path
from typing import Any

from coseg.documents import check_format, reading
from coseg.errors import CosegError
from coseg.files import write_atomically
from coseg.methods.base import AnyMethod
from coseg.pipeline.archive import pack, rebuild, unpack

FORMAT = 2
"""Format 1 lacks the fields of a consensus model that have defaults."""
KIND = "coseg model"


def save_model(path: Path, method: AnyMethod, model: Any) -> None:
    header = {"kind": KIND, "format": FORMAT, "method": method.name, "features": method.model_key}
    write_atomically(path, pack({**header, "model": model}, compress=True))


def load_model(path: Path, method: AnyMethod) -> Any:
    """The model in `path`, if `method` can apply it."""
    with reading(path, f"a {KIND}", "Give a file that --save-model wrote."):
        fields = unpack(path.read_bytes())
        check_format(fields, FORMAT, path)
        if fields["method"] != method.name:
            raise CosegError(
                f"{path} is a model of the {fields['method']} method, not of {method.name}. "
                f"Use --method {fields['method']}."
            )
        if fields["features"] != method.model_key:
            raise CosegError(
                f"{path} was learned on {fields['features']}, but this run uses "
                f"{method.model_key}. Use the quality and parameters that it was saved with."
            )
        return rebuild(method.model_type, fields["model"])


def check_destination(path: Path) -> None:
    """Refuse, ahead of any work, to save over anything but an earlier model."""
    folder = next(filter(Path.exists, path.absolute().parents), path)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise CosegError(f"{path} cannot be written. Save the model in another folder.")
    if not path.exists():
        return
    try:
        is_model = unpack(path.read_bytes()).get("kind") == KIND
    except (OSError, ValueError):
        is_model = False
    if not is_model:
        raise CosegError(f"{path} exists and is not a {KIND}. Save the model under another name.")
