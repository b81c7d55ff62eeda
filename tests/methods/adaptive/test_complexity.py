import numpy as np
import pytest

from coseg.methods.adaptive.complexity import region_count, simple_to_complex, window_focus


def test_regions_are_summed_over_the_levels():
    assert region_count(np.array([[[0, 1, 2]], [[0, 0, 1]], [[0, 0, 0]]])) == 6


@pytest.mark.parametrize(
    ("agreeing", "focus"), [(10, 1 - 0.04), (8, 0.5 - 0.08), (7, 0 - 0.08)], ids=str
)
def test_focus_is_the_agreed_share_less_the_covered_share(agreeing, focus):
    windows = np.array([(0, 0, 2, 2)] * agreeing + [(5, 5, 7, 7)] * (10 - agreeing))
    assert window_focus(windows, (10, 10)) == pytest.approx(focus)


def test_the_two_ranks_are_added_and_the_region_count_settles_ties():
    counts, focuses = np.array([50, 10, 30, 20]), np.array([0.1, 0.0, 0.9, -0.5])
    assert simple_to_complex(counts, focuses).tolist() == [1, 2, 3, 0]
