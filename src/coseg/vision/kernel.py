"""The one way that loops are compiled."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba, once per installation, and free of the GIL so that photos overlap.

    The first run waits for it. Loops compile quickly, but assigning an array to a slice,
    broadcasting and most of NumPy's functions take seconds each, so leave those to the caller.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # With no folder that can be written, as in some containers, each process compiles for itself.
    # Under NUMBA_DISABLE_JIT, this is the plain function, which has nothing to cache.
    with contextlib.suppress(RuntimeError, AttributeError):
        compiled.enable_caching()
    return cast(Function, compiled)
