"""The vocabulary of arrays. Axes are rows, then columns; sizes are ``(height, width)``."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Picture: TypeAlias = NDArray[np.uint8]
"""Upright sRGB, ``(height, width, 3)``."""

Mask: TypeAlias = NDArray[np.bool_]
"""``(height, width)``, true on the object."""

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Array: TypeAlias = NDArray[Any]
Size: TypeAlias = tuple[int, int]
Box: TypeAlias = tuple[slice, slice]
"""The rows and columns of a rectangle."""
