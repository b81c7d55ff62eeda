from types import SimpleNamespace

import numpy as np

from coseg.methods.consensus.look_alikes import Livery, Regions

COLOURS = {"r": (120, 230, 200), "b": (80, 170, 20), "g": (170, 40, 200), "y": (230, 110, 250)}


def regions(row, included=None):
    """A photo from a row of letters: each is a block of a colour, and a space is background."""
    letters = np.tile(np.repeat(list(row), 20), (20, 1))
    indices = sum(index * (letters == letter) for index, letter in enumerate(COLOURS))
    features = SimpleNamespace(palette=np.float32([*COLOURS.values()]), colours=indices)
    return Regions.of(letters != " ", features, letters == included)


def kept(*rows, included=None):
    """What is left of the first photo."""
    sample = [regions(rows[0], included), *map(regions, rows[1:])]
    is_other = Livery.of(sample).look_alikes(sample[0])[10, 10::20]
    return "".join(" " if other else each for each, other in zip(rows[0], is_other, strict=True))


def test_a_region_in_colours_that_do_not_recur_is_dropped():
    assert kept("r b r", "r g", "r", "y r", "r b") == "r   r"


def test_colours_that_recur_are_all_kept():
    assert kept("r b", "b r", "r b", "r b", "b r") == "r b"


def test_a_part_that_touches_the_rest_in_the_other_photos_is_kept():
    assert kept("rrrr b", "rrrrb", "brrrr", "rrrrb", "rrbrr") == "rrrr b"


def test_nothing_is_dropped_if_the_object_varies_in_colour():
    assert kept("r b", "g", "y", "r", "r", "y") == "r b"


def test_nothing_is_dropped_on_the_word_of_two_photos():
    assert kept("r b", "r", "r") == "r b"


def test_a_photo_keeps_its_best_region_whatever_its_colour():
    assert kept("b", "r", "r", "r", "r", "r") == "b"


def test_an_included_region_is_kept_and_so_is_its_like_in_other_photos():
    sample = [regions("r b", included="b"), *map(regions, ["r b g", "r", "r", "r", "r"])]
    livery = Livery.of(sample)
    assert not livery.look_alikes(sample[0]).any()
    assert livery.look_alikes(sample[1])[10, 10::40].tolist() == [False, False, True]
