import numpy as np

from coseg.vision.contrast import stretched


def test_values_span_zero_to_one_and_keep_their_type():
    found = stretched(np.array([2, 3, 6], np.float32))
    assert (found.tolist(), found.dtype) == ([0, 0.25, 1], np.float32)


def test_rounding_is_not_stretched_into_a_pattern():
    assert stretched(np.array([0.3, 0.1 + 0.2])).max() < 1e-6
    assert not stretched(np.ones(3)).any()
