"""A photo's prompts as local edits of its mask, made in order.

A stroke paints exactly its pixels. A point or a box has a `Selector` find the thing under it in a
crop, and changes only that. It leaves alone what the earlier prompts have decided.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import cv2
import numpy as np
from msgspec.structs import replace

from coseg.core.arrays import Box, Floats, Mask, Picture, Size
from coseg.core.boxes import box_around, grown, overlap, placed, size_of
from coseg.core.grids import (
    coverage,
    moved,
    padded_box,
    resize,
    resize_mask,
    resize_smoothly,
    scaled_box,
    size_with_area,
    thinned,
)
from coseg.core.prompts import BoxPrompt, Point, Selection, Step, Stroke
from coseg.io.decode import Decoded
from coseg.refine.outline import full_size_mask
from coseg.refine.strokes import stroked

GRID = (224, 224)
"""The cells of a crop, to which it is squashed."""
MARGIN, SMALLEST_CROP = 0.15, 48
"""The room around a crop's subject as a share of its longer side, and the least side in pixels."""
FINEST_PIXELS = 300_000
"""A larger part is outlined at this area, so that a click is quick on any photo."""

Aim = TypeVar("Aim", bound=Selection)


class Selector(Protocol):
    """Finds what a prompt is aimed at. Its `repr` is part of a cache key."""

    def __call__(
        self, crop: Picture, mask: Mask, prompt: Selection, earlier: Sequence[Point], /
    ) -> Floats:
        """Logits over the crop, positive on that thing. All but the crop are given on `GRID`."""


@dataclass(frozen=True)
class Edit:
    """The pixels of a `box` that a step has decided, and what they were `before`."""

    step: Step
    box: Box
    region: Mask
    before: Mask


class Editor:
    """Edits a `mask` in place, in which the steps that are `held` have been made already.

    Without a selector, a point decides only a dot.
    """

    def __init__(
        self, photo: Decoded, mask: Mask, selector: Selector | None, held: Sequence[Step] = ()
    ) -> None:
        self.mask, self.photo, self._selector = mask, photo, selector
        self._held = [self._edit(step, *_footprint(step, mask.shape)) for step in held]
        self._edits: list[Edit] = []

    def follow(self, steps: Sequence[Step]) -> Mask:
        """Make these steps. Those that the last call began with too are not made again."""
        while [edit.step for edit in self._edits] != list(steps[: len(self._edits)]):
            undone = self._edits.pop()
            self.mask[undone.box] = undone.before
        for step in steps[len(self._edits) :]:
            if isinstance(step, Stroke):
                edit = self._edit(step, *_footprint(step, self.mask.shape))
            else:
                edit = self._edit(step, *self._selected(step))
            np.putmask(self.mask[edit.box], edit.region, step.is_object)
            self._edits.append(edit)
        return self.mask

    def _edit(self, step: Step, box: Box, region: Mask) -> Edit:
        return Edit(step, box, region, self.mask[box].copy())

    def _selected(self, prompt: Selection) -> tuple[Box, Mask]:
        """The pixels that a point or a box changes."""
        box, region = _footprint(prompt, self.mask.shape)
        if isinstance(prompt, Point) and self.mask[prompt.y, prompt.x] == prompt.is_object:
            return box, region
        if self._selector:
            box, region = self._thing(self._selector, prompt)
        region &= self.mask[box] != prompt.is_object
        if isinstance(prompt, Point) and np.count_nonzero(region) <= 1:
            box, region = stroked(_dot(prompt, self.mask.shape), self.mask.shape)
        if self.photo.opaque is not None and prompt.is_object:
            region &= self.photo.opaque[box]
        for edit in (*self._held, *self._edits):
            if edit.step.is_object != prompt.is_object:
                _spare(edit, prompt, box, region)
        if isinstance(prompt, Point):
            region[prompt.y - box[0].start, prompt.x - box[1].start] = True
        return box, region

    def _thing(self, selector: Selector, prompt: Selection) -> tuple[Box, Mask]:
        crop = self._crop_for(prompt)
        picture = self.photo.picture[crop]
        covered = coverage(thinned(self.mask[crop], GRID), GRID)
        steps = (edit.step for edit in (*self._held, *self._edits))
        earlier = [_on_grid(each, crop) for each in steps if isinstance(each, Point)]
        earlier = [each for each in earlier if 0 <= each.x < GRID[1] and 0 <= each.y < GRID[0]]
        aim = _on_grid(prompt, crop)
        logits = resize_smoothly(selector(picture, covered > 0.5, aim, earlier), GRID)
        cells = _cells_for(aim, logits > 0, covered < 1 if prompt.is_object else covered > 0)
        if not cells.any():
            return _footprint(prompt, self.mask.shape)

        near = padded_box(cells, 2)
        inner = scaled_box(near, GRID, picture.shape)
        box = moved(inner, crop[0].start, crop[1].start)
        size = picture[inner].shape[:2]
        fine = size_with_area(size, FINEST_PIXELS) if math.prod(size) > FINEST_PIXELS else size
        thing = full_size_mask(logits[near], resize(thinned(picture[inner], fine), fine))
        wrong = resize_mask(thinned(self.mask[box], fine), fine) != prompt.is_object
        thing &= resize_mask(cells[near], fine)
        cell = math.sqrt(math.prod(fine) / cells[near].size)
        region = resize_mask(_with_rims(thing, wrong, math.ceil(1.5 * cell)), size)
        if isinstance(prompt, BoxPrompt):
            bounds = box_around(prompt.pixels)
            return box, region & placed(box, bounds, np.ones(size_of(bounds), bool))
        return box, region

    def _crop_for(self, prompt: Selection) -> Box:
        """Around a box; or around a point and the mask, as far as the user could see."""
        size, subject = self.mask.shape, box_around(prompt.pixels)
        if isinstance(prompt, BoxPrompt):
            return _with_margin(subject, size)
        reach = round(max(size) / prompt.zoom / 2) if prompt.zoom > 1 else max(size)
        view = grown(subject, max(reach, SMALLEST_CROP // 2), size)
        # A point far from the mask is on a thing of its own, which may have any size.
        if not self.mask[grown(subject, max(size) // 20, size)].any():
            return view
        rows, columns = padded_box(self.mask, 0)
        corners = (columns.start, rows.start), (columns.stop - 1, rows.stop - 1)
        return overlap(view, _with_margin(box_around([*corners, *prompt.pixels]), size))


def part_at(mask: Mask, point: Point) -> Mask:
    """The connected part of a mask that a point is on, or else all that is off the mask."""
    _, parts = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    part: Mask = parts == parts[point.y, point.x]
    return part


def _with_margin(box: Box, size: Size) -> Box:
    return grown(box, round(MARGIN * max(size_of(box))) + SMALLEST_CROP // 4, size)


def _on_grid(prompt: Aim, crop: Box) -> Aim:
    """A prompt in the cells of a crop."""
    (rows, columns), (height, width) = crop, size_of(crop)
    (x, y), *corner = (
        (
            math.floor((x + 0.5 - columns.start) / width * GRID[1]),
            math.floor((y + 0.5 - rows.start) / height * GRID[0]),
        )
        for x, y in prompt.pixels
    )
    if corner:
        return replace(prompt, x0=x, y0=y, x1=corner[0][0] + 1, y1=corner[0][1] + 1)
    return replace(prompt, x=x, y=y)


def _cells_for(aim: Selection, thing: Mask, wrong: Mask) -> Mask:
    """The cells of the thing that the prompt can change, and those around them."""
    cells = thing & wrong
    if isinstance(aim, Point):
        # Where the thing's outline only runs beside the mask's, it must not lead away from here.
        slivers = _near(~wrong, 2) & _near(wrong & ~thing, 2)
        cells &= ~slivers | slivers[aim.y, aim.x]
        cells[aim.y, aim.x] = True
        cells = part_at(cells, aim)
    return _near(cells, 3)


def _with_rims(thing: Mask, wrong: Mask, reach: int) -> Mask:
    """Add what would be left as a thin rim around a removed thing, or as a seam at an added one."""
    near = _near(thing & wrong, reach)
    return thing | (near & ~_near(wrong & ~near, reach))


def _spare(edit: Edit, prompt: Selection, box: Box, region: Mask) -> None:
    """Take out of `region` what an earlier, contrary edit has decided.

    A point that lands on that edit is meant to trim it, so only the earlier point's side stays.
    """
    earlier = edit.step
    if isinstance(earlier, Point) and _holds(box, region, earlier):
        x, y = np.mean(prompt.pixels, axis=0)
        rows, columns = np.ogrid[box]
        across, down = x - earlier.x, y - earlier.y
        region &= down * (rows - (y + earlier.y) / 2) > across * ((x + earlier.x) / 2 - columns)
    if not (isinstance(prompt, Point) and _holds(edit.box, edit.region, prompt)):
        region &= ~placed(box, edit.box, edit.region)


def _holds(box: Box, region: Mask, point: Point) -> bool:
    return bool(placed(box_around(point.pixels), box, region).any())


def _footprint(step: Step, size: Size) -> tuple[Box, Mask]:
    """The pixels that a step decides whatever the photo shows. A box has none."""
    if isinstance(step, Stroke):
        return stroked(step, size)
    return box_around(step.pixels[:1]), np.full((1, 1), isinstance(step, Point))


def _dot(point: Point, size: Size) -> Stroke:
    """The least that a point changes: enough to be seen at its zoom."""
    return Stroke(point.pixels, max(1, round(max(size) / point.zoom / 200)), point.is_object)


def _near(mask: Mask, reach: int) -> Mask:
    near: Mask = cv2.dilate(mask.view(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8)) > 0
    return near
