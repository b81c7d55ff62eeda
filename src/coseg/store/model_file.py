"""Saving what a method learned, and loading it for other photos."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from coseg.core.errors import CosegError
from coseg.io.files import write_atomically
from coseg.store.archive import pack, rebuild, unpack
from coseg.store.documents import format_of, reading

FORMAT = 3
KIND = "coseg model"


class ModelKind(NamedTuple):
    """The method that learns a model, the features that it applies to, and its class."""

    method: str
    features: str
    type: type


def save_model(path: Path, kind: ModelKind, model: Any) -> None:
    header = {"kind": KIND, "format": FORMAT, "method": kind.method, "features": kind.features}
    write_atomically(path, pack({**header, "model": model}, compress=True))


def load_model(path: Path, kind: ModelKind) -> Any:
    """The model in `path`, if it is of `kind`."""
    with reading(path, f"a {KIND}", "Give a file that --save-model wrote."):
        fields = unpack(path.read_bytes())
        number = format_of(fields, FORMAT, path)
        if fields["method"] != kind.method:
            raise CosegError(
                f"{path} is a model of the {fields['method']} method, not of {kind.method}. "
                f"Use --method {fields['method']}."
            )
        if fields["features"] != kind.features:
            raise CosegError(
                f"{path} was learned on {fields['features']}, but this run uses "
                f"{kind.features}. Use the quality and parameters that it was saved with."
            )
        is_outdated = number < 3 and kind.method == "consensus"
        return rebuild(kind.type, _upgraded(fields["model"]) if is_outdated else fields["model"])


def _upgraded(model: dict[str, Any]) -> dict[str, Any]:
    """A consensus model of format 1 or 2, with today's names and the constants of its release."""
    names = {"corrections": "residuals", "things": "region_tokens"}
    scaling = {"bias": 3, "appearance": 0.7, "colour": 0.6, "lattice_spread": 22, "kernel": 0.3}
    kept = model.keys() - {"livery"}  # Colours by which instances were once dropped.
    return {names.get(name, name): model[name] for name in kept} | {"scaling": scaling}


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
