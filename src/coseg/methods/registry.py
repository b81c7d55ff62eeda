"""From names and text to a configured method."""

import dataclasses
import pkgutil
from collections.abc import Iterable, Mapping
from typing import Any

from coseg.core.errors import CosegError
from coseg.methods.base import AnyMethod
from coseg.methods.parameters import parsed

METHODS = {
    "consensus": "coseg.methods.consensus:Consensus",
    "shape-transfer": "coseg.methods.shape_transfer:ShapeTransfer",
    "adaptive": "coseg.methods.adaptive:Adaptive",
}
# Fields that have a command-line option of their own, and what a method without the field does.
OPTIONS = {"quality": ("balanced",), "device": ("auto", "cpu"), "no_absent": (False, True)}


def method_type(name: str) -> type[AnyMethod]:
    """The class of the method called `name`. Only that method's code is imported."""
    if name not in METHODS:
        raise CosegError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    try:
        found: type[AnyMethod] = pkgutil.resolve_name(METHODS[name])
    except ModuleNotFoundError as error:
        raise CosegError(
            f"The {name} method needs {error.name}, which is not installed and may have no build "
            "for this machine. Install it, or choose another method."
        ) from error
    return found


def recorded_method(name: str, parameters: Mapping[str, Any]) -> AnyMethod:
    """A method as a file records it. Parameters that this release lacks are left out."""
    kind = method_type(name)
    known = {field.name for field in dataclasses.fields(kind)} & parameters.keys()
    return kind(**{each: parameters[each] for each in known})


def parse_method(name: str, settings: Iterable[str]) -> AnyMethod:
    """The method `name` with parameters given as ``NAME=VALUE``."""
    kind = method_type(name)
    known = [field.name for field in dataclasses.fields(kind) if field.name not in OPTIONS]
    values = {}
    for setting in settings:
        parameter, equals, text = (part.strip() for part in setting.partition("="))
        if parameter in OPTIONS:
            option = "--" + parameter.replace("_", "-")
            raise CosegError(f"{parameter} has an option of its own. Use {option}, not --set.")
        if parameter not in known:
            raise CosegError(f"{name} has no parameter {parameter!r}. It has: {', '.join(known)}.")
        if not equals:
            raise CosegError(f"--set {parameter} needs a value: write --set {parameter}=VALUE.")
        values[parameter] = parsed(kind, parameter, text)
    return kind(**values)


def with_options(method: AnyMethod, **options: Any) -> AnyMethod:
    """`method` with each of `OPTIONS` that is not None; one that it cannot honour is refused."""
    for option, value in options.items():
        if value is None:
            continue
        if hasattr(method, option):
            method = dataclasses.replace(method, **{option: value})
        elif value not in OPTIONS[option]:
            raise CosegError(
                f"The {method.name} method has no {option} {value!r}. "
                f"Leave the {option} out, or use the consensus method."
            )
    return method
