"""What values a method's parameter takes, read from its annotation.

``rounds: Annotated[int, Range(1, 20)]`` is all that a method writes to have it parsed and checked.
"""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from types import NoneType
from typing import Annotated, Any, Literal, Self, get_args, get_origin, get_type_hints

from coseg.errors import CosegError

NOUNS = {bool: "true or false", int: "a whole number", float: "a number"}
BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Range:
    """The finite numbers from `least` to `most`, both included."""

    least: float
    most: float = math.inf

    def __contains__(self, value: float) -> bool:
        return self.least <= value <= self.most and value < math.inf

    def __str__(self) -> str:
        if self.most == math.inf:
            return f"finite and at least {self.least}"
        return f"from {self.least} to {self.most}"


@dataclass(frozen=True)
class Parameter:
    """A bool, int, float or `Literal`, possibly optional. Any other kind takes any value."""

    name: str
    kind: Any
    range: Range | None
    is_optional: bool

    @classmethod
    def of(cls, method: type, name: str) -> Self:
        """The field `name` of a method's class."""
        kind, limits = get_type_hints(method, include_extras=True)[name], None
        if get_origin(kind) is Annotated:
            kind, limits = get_args(kind)
        is_optional = NoneType in get_args(kind)
        return cls(name, get_args(kind)[0] if is_optional else kind, limits, is_optional)

    def parse(self, text: str) -> Any:
        """Read the value as it is written on the command line."""
        if self.kind not in NOUNS:
            return text
        try:
            return BOOLEANS[text.lower()] if self.kind is bool else self.kind(text)
        except (KeyError, ValueError):
            raise CosegError(f"{self.name} must be {NOUNS[self.kind]}, not {text!r}.") from None

    def unmet(self, value: Any) -> str | None:
        """What `value` should be, if it is not."""
        if value is None and self.is_optional:
            return None
        if get_origin(self.kind) is Literal and value not in get_args(self.kind):
            return f"one of {', '.join(get_args(self.kind))}"
        if self.kind in NOUNS and not _is_a(self.kind, value):
            return NOUNS[self.kind]
        return str(self.range) if self.range and value not in self.range else None

    def plain(self, value: Any) -> Any:
        """A valid value as Python's own type: NumPy's numbers cannot be written as JSON."""
        return self.kind(value) if self.kind in NOUNS and value is not None else value


def _is_a(kind: type, value: Any) -> bool:
    if kind is bool:
        return value in (True, False)
    return isinstance(value, Integral if kind is int else Real)
