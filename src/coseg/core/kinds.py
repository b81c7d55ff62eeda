"""The kinds that a folder was sorted into."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np

from coseg.core.arrays import Floats


class Kind(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A name, and the unit vector that is typical of it. Kinds of one name are one class."""

    name: str
    centre: tuple[float, ...]


class Sorting(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `kinds` of whole photos, or else of each instance in them."""

    kinds: tuple[Kind, ...]
    by_instance: bool = False

    def nearest(self, signature: Floats) -> Kind:
        return self.kinds[int(np.argmax(np.array([k.centre for k in self.kinds]) @ signature))]


@dataclass(frozen=True)
class Recipe:
    """How a mask was made, which says how to divide it into instances and name those."""

    method: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    sorting: Sorting | None = None
