"""A photo as a row of letters: each is a block of one colour and semantic, a space background."""

from types import SimpleNamespace

import numpy as np

from coseg.methods.consensus.regions import Regions

COLOURS = {"r": (120, 230, 200), "b": (80, 170, 20), "g": (170, 40, 200), "y": (230, 110, 250)}
SIDE = 20


def regions(row, included=None):
    letters = np.tile(np.repeat(list(row), SIDE), (SIDE, 1))
    indices = sum(index * (letters == letter) for index, letter in enumerate(COLOURS))
    view = SimpleNamespace(
        features=SimpleNamespace(palette=np.float32([*COLOURS.values()]), colours=indices),
        semantic=np.float32([[each == letter for letter in COLOURS] for each in row]),
        grid=(1, len(row)),
    )
    return Regions.of(letters != " ", view, letters == included)


def left_of(row, kept):
    """`row` with only the letters that are in the regions `kept`."""
    is_kept = kept.pixels()[SIDE // 2, SIDE // 2 :: SIDE]
    return "".join(each if keep else " " for each, keep in zip(row, is_kept, strict=True))
