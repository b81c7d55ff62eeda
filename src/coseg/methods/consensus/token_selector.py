"""Without SAM, the tokens of a crop find the thing that a point or a box is aimed at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from coseg.core.arrays import Floats, Mask, Picture, Size
from coseg.core.boxes import box_around, grown
from coseg.core.grids import coverage, thinned
from coseg.core.prediction import soft_logits
from coseg.core.prompts import Point, Selection
from coseg.methods.consensus.colour_cut import ColourCut
from coseg.methods.consensus.features import Features
from coseg.methods.consensus.seeds import two_means_threshold
from coseg.methods.consensus.view import Scaling, View
from coseg.refine.editor import part_at


@dataclass(frozen=True)
class TokenSelector:
    """A `Selector` that cuts out the patches which resemble the prompt's more than its rivals."""

    describe: Callable[[Picture], Features]

    def __call__(
        self, crop: Picture, mask: Mask, prompt: Selection, earlier: Sequence[Point]
    ) -> Floats:
        view = View(self.describe(np.ascontiguousarray(thinned(crop, mask.shape))), Scaling())
        likeness = view.keys @ view.keys.T
        aimed = np.zeros_like(mask)
        aimed[box_around(prompt.pixels)] = True
        shares = coverage(aimed, view.grid).ravel()
        if isinstance(prompt, Point):
            rows, columns = view.grid
            place = prompt.y * rows // mask.shape[0] * columns + prompt.x * columns // mask.shape[1]
            wrong = coverage(mask != prompt.is_object, view.grid).ravel() > 0.5
            rivals = _other_regions(mask, prompt, view.grid) & wrong
            if not rivals.any():
                rivals = _lower_class(likeness[place], wrong)
            thing = likeness[place] > likeness[rivals].max(axis=0, initial=0)
        else:
            thing = _lower_class(likeness[shares < 0.5].max(axis=0, initial=0), shares > 0)
        return soft_logits(ColourCut(view.features).cut(thing.astype(np.float32)))


def _other_regions(mask: Mask, point: Point, grid: Size) -> Mask:
    """The patches of the mask's other objects, if the point is deep inside one of several."""
    own = part_at(mask, point)
    others = mask & ~own
    is_deep = own[grown(box_around(point.pixels), len(mask) // grid[0], mask.shape)].all()
    is_one_of_several = mask[point.y, point.x] and is_deep and others.sum() > own.sum() / 4
    patches: Mask = (coverage(others, grid).ravel() > 0.5) & is_one_of_several
    return patches


def _lower_class(values: Floats, among: Mask) -> Mask:
    return among & (values < two_means_threshold(values[among])) if among.sum() > 1 else among
