"""Saving what a method learned, and loading it for other photos."""

import os
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from coseg.core.errors import CosegError
from coseg.core.kinds import Sorting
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


class Origin(msgspec.Struct):
    """How a model was learned. Releases before 0.3.0 recorded neither parameters nor group."""

    method: str
    features: str
    parameters: dict[str, Any] = msgspec.field(default_factory=dict)
    group: str | None = None
    sorting: Sorting | None = None


def save_model(path: Path, origin: Origin, models: Mapping[str, Any]) -> None:
    """Write the model of each kind. That of `origin.group` serves where no kind is asked for."""
    others = {name: model for name, model in models.items() if name != origin.group}
    fields = {"kind": KIND, "format": FORMAT, **msgspec.to_builtins(origin), "others": others}
    write_atomically(path, pack({**fields, "model": models[str(origin.group)]}, compress=True))


def read_origin(path: Path) -> Origin:
    """The origin of the model in `path`, with at least the parameters that it cannot do without."""
    with _reading(path):
        fields = unpack(path.read_bytes())
        format_of(fields, FORMAT, path)
        origin = msgspec.convert(fields, Origin)
    origin.parameters = origin.parameters or _parameters_in(origin.features)
    return origin


def load_model(path: Path, kind: ModelKind, group: str | None = None) -> Any:
    """The model in `path`, if it is of `kind`; that of `group`, if the file has several."""
    with _reading(path):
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
        model = fields.get("others", {}).get(group, fields["model"])
        return rebuild(kind.type, _upgraded(model) if is_outdated else model)


def _reading(path: Path) -> AbstractContextManager[None]:
    return reading(path, f"a {KIND}", "Give a file that --save-model or Model.save wrote.")


def _parameters_in(features: str) -> dict[str, Any]:
    """Those that earlier releases spelled out in the name of a model's features."""
    numbers = {name: int(value) for name, value in re.findall(r"(area|stride)-(\d+)", features)}
    return numbers | ({"backbone": "base"} if "-base@" in features else {})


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
