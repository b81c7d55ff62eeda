"""What values a method's parameter takes, read from its annotation.

``rounds: Annotated[int, within(1, 20)]`` is all that a method writes to have it parsed and checked.
"""

import sys
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from coseg.core.errors import CosegError

NOUNS = {bool: "true or false", int: "a whole number", float: "a number"}


def within(least: float, most: float | None = None) -> msgspec.Meta:
    """The finite numbers from `least` to `most`, both included."""
    words = f"finite and at least {least}" if most is None else f"from {least} to {most}"
    return msgspec.Meta(ge=least, le=sys.maxsize if most is None else most, description=words)


def parsed(method: type, name: str, text: str) -> Any:
    """The value of a parameter as it is written on the command line."""
    kind = _required(get_type_hints(method)[name])
    try:
        return kind(text) if kind in (int, float) else msgspec.convert(text, kind, strict=False)
    except (ValueError, msgspec.ValidationError):
        raise CosegError(f"{name} must be {_noun(kind)}, not {text!r}.") from None


def checked(method: type, name: str, value: Any) -> tuple[Any, str]:
    """The value as Python's own type, which JSON can hold; and what it should be, if it is not."""
    kind, limited = (get_type_hints(method, include_extras=each)[name] for each in (False, True))
    try:
        value = msgspec.convert(value.item() if isinstance(value, np.generic) else value, kind)
    except msgspec.ValidationError:
        return value, _noun(_required(kind))
    try:
        return msgspec.convert(value, limited), ""
    except msgspec.ValidationError:
        return value, get_args(_required(limited))[1].description


def _required(kind: Any) -> Any:
    return get_args(kind)[0] if NoneType in get_args(kind) else kind


def _noun(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return f"one of {', '.join(get_args(kind))}"
    return NOUNS.get(kind, str(kind))
