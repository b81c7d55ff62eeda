import dataclasses
import json
import re
from typing import Annotated, Literal

import numpy as np
import pytest

from coseg.core.errors import CosegError
from coseg.methods.parameters import within
from coseg.methods.registry import METHODS, parse_method
from tests.colours import Colours


@dataclasses.dataclass(frozen=True, kw_only=True)
class Tuned(Colours):
    count: Annotated[int, within(1, 9)] = 1
    weight: Annotated[float, within(0)] = 0.0
    limit: Annotated[int, within(2, 4)] | None = None
    size: Literal["small", "large"] = "small"
    exact: bool = False


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    monkeypatch.setitem(METHODS, "tuned", f"{__name__}:Tuned")


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("count", 0, "from 1 to 9"),
        ("count", 10, "from 1 to 9"),
        ("count", 2.5, "a whole number"),
        ("count", None, "a whole number"),
        ("weight", "3", "a number"),
        ("weight", np.nan, "finite and at least 0"),
        ("weight", np.inf, "finite and at least 0"),
        ("limit", 5, "from 2 to 4"),
        ("size", "huge", "one of small, large"),
        ("exact", "no", "true or false"),
    ],
)
def test_a_bad_value_is_refused_with_what_is_expected(name, value, expected):
    message = f"{name} of colours must be {expected}, not {value!r}."
    with pytest.raises(CosegError, match=re.escape(message)):
        Tuned(**{name: value})


def test_numpy_values_can_be_written_as_json():
    method = Tuned(count=np.int64(9), weight=np.float32(0.5), exact=np.True_)
    written = '{"count": 9, "weight": 0.5, "limit": null, "size": "small", "exact": true}'
    assert json.dumps(dataclasses.asdict(method)) == written


def test_text_becomes_each_kind_of_value():
    settings = ["count=2", "weight = 1e-2", "limit=3", "size=large", "exact=True"]
    expected = Tuned(count=2, weight=0.01, limit=3, size="large", exact=True)
    assert parse_method("tuned", settings) == expected


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("count=2.5", "count must be a whole number, not '2.5'"),
        ("weight=", "weight must be a number, not ''"),
        ("exact=maybe", "exact must be true or false"),
        ("no_absent=1", "Use --no-absent, not --set"),
    ],
)
def test_bad_text_is_explained(setting, message):
    with pytest.raises(CosegError, match=message):
        parse_method("tuned", [setting])
