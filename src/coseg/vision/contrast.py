"""Changes of contrast."""

import numpy as np

from coseg.core.arrays import Array, Floats


def stretched(values: Array) -> Floats:
    """Scale values to span 0 to 1. Values that differ only by rounding stay near 0."""
    return np.asarray((values - values.min()) / max(np.ptp(values), 1e-9))
