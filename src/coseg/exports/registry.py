"""Targets by name. Each is imported on use, as numba and SciPy outlast most small exports."""

import dataclasses
from collections.abc import Mapping
from numbers import Integral
from pkgutil import resolve_name
from typing import Any

from coseg.core.errors import CosegError
from coseg.exports.masks import CONVENTIONS
from coseg.exports.options import Options
from coseg.exports.target import Target
from coseg.pipeline.results import Results

TARGETS = {
    "cutout": "cutout:Cutout",
    "alpha": "cutout:Alpha",
    **dict.fromkeys(CONVENTIONS, "masks:Masks"),
    "coco": "coco:Coco",
    "yolo": "yolo:Yolo",
    "voc": "voc:Voc",
}


def make_target(name: str, results: Results, options: Mapping[str, Any]) -> Target:
    """The target called `name`. Options that it has no use for must be off."""
    if name not in TARGETS:
        raise CosegError(f"There is no target {name!r}. Choose one of {', '.join(TARGETS)}.")
    own = options_of(name)
    for option, value in options.items():
        if option not in Options.__annotations__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"An export has no option {option!r}. Choose from {known}.")
        if value and option not in own:
            takers = ", ".join(other for other in TARGETS if option in options_of(other))
            raise CosegError(
                f"--{option.replace('_', '-')} is for {takers}, not {name}. Leave it out."
            )
        if value and Options.__annotations__[option] is int and not isinstance(value, Integral):
            raise CosegError(f"Give {option} in whole pixels, not {value!r}.")
    return _type_of(name)(name, results, **{key: options[key] for key in own & options.keys()})


def options_of(name: str) -> set[str]:
    """The options that a target honours."""
    return {field.name for field in dataclasses.fields(_type_of(name)) if field.kw_only}


def _type_of(name: str) -> type[Target]:
    kind: type[Target] = resolve_name(f"{__package__}.{TARGETS[name]}")
    return kind
