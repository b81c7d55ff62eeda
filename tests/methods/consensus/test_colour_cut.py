import numpy as np
import pytest

from coseg.core.grids import coverage
from coseg.methods.consensus.colour_cut import ColourCut
from tests.methods.consensus.boards import LEFT, board, pixels, view_of


@pytest.mark.parametrize("shift", [(3, 0), (4, 6), (7, 2)])
def test_the_cut_finds_an_outline_that_runs_through_patches(shift):
    drawn = np.roll(pixels(board((1, LEFT))), shift, (0, 1))
    scores = coverage(drawn > 0, (12, 12))
    cutter = ColourCut(view_of(scores.round().astype(int), drawn=drawn).features)
    assert np.count_nonzero(cutter.cut(scores) != drawn) <= 4
