from coseg.methods.consensus.look_alikes import RegionColours
from tests.rows import left_of, regions


def kept(*rows):
    """What is left of the first photo."""
    sample = list(map(regions, rows))
    return left_of(rows[0], RegionColours.of(sample).without_look_alikes(sample[0]))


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
    region_colours = RegionColours.of(sample)
    assert left_of("r b", region_colours.without_look_alikes(sample[0])) == "r b"
    assert left_of("r b g", region_colours.without_look_alikes(sample[1])) == "r b  "
