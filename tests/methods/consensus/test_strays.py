from dataclasses import replace

import numpy as np
import pytest

from coseg.methods.consensus.strays import RegionTokens
from tests.rows import left_of, regions


def kept(*rows):
    """What is left of the first photo."""
    sample = list(map(regions, rows))
    return left_of(rows[0], RegionTokens.of(sample).without_strays(sample[0]))


def test_a_thing_that_the_other_photos_lack_is_dropped_however_large():
    assert kept("bbbb r r", "r", "r", "r g", "r") == "     r r"


def test_a_small_thing_that_recurs_beside_the_object_is_kept():
    assert kept("rrrrr b", "b rrrrr", "rrrr b", "rrrrr", "rrrrr") == "rrrrr b"


def test_a_photo_cannot_vouch_for_its_own_stray():
    assert kept("r b", "r") == "r  "


def test_a_photo_alone_keeps_everything():
    assert kept("r b") == kept("r b", " ") == "r b"


def test_an_included_thing_is_kept_and_so_is_its_like_in_other_photos():
    sample = [regions("r b"), *map(regions, ["r b g", *"rrrrrrrr"])]
    things = replace(RegionTokens.of(sample), wanted=(regions("b").tokens,))
    assert left_of("r b", things.without_strays(sample[0])) == "r b"
    assert left_of("r b g", things.without_strays(sample[1])) == "r b  "


@pytest.mark.parametrize("seed", range(20))
def test_strays_never_take_all_of_a_mask(seed):
    random = np.random.default_rng(seed)
    sample = [regions("".join(random.choice(list("rrrbgy   "), 7)) + " r") for _ in range(6)]
    things = RegionTokens.of(sample)
    for each in (*sample, regions("b g y")):
        assert things.without_strays(each).any()
