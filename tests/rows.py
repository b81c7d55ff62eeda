"""A photo as a row of letters: each is a block of one colour and semantic, a space background."""

from types import SimpleNamespace

import numpy as np

from coseg.methods.consensus.strays import Regions

THINGS = "rbgy"
SIDE = 20


def regions(row):
    letters = np.tile(np.repeat(list(row), SIDE), (SIDE, 1))
    view = SimpleNamespace(
        semantic=np.float32([[each == letter for letter in THINGS] for each in row]),
        grid=(1, len(row)),
    )
    return Regions.of(letters != " ", view)


def left_of(row, kept):
    """`row` with only the letters that are in the mask `kept`."""
    is_kept = kept[SIDE // 2, SIDE // 2 :: SIDE]
    return "".join(each if keep else " " for each, keep in zip(row, is_kept, strict=True))
