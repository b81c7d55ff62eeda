"""The one way that loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba, once per installation, and free of the GIL so that photos overlap."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
