"""SAM finds the thing that a point or a box is aimed at."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from coseg.core.arrays import Floats, Mask, Picture
from coseg.core.grids import coverage, resize_mask, resize_smoothly, thinned
from coseg.core.prediction import SURE
from coseg.core.prompts import BoxPrompt, Point, Selection
from coseg.networks.loading import load_sam
from coseg.networks.sam2.layout import STRIDE
from coseg.networks.sam2.predictor import Click, Embedding, Label, Sam
from coseg.networks.weights import SAM
from coseg.refine.editor import part_at
from coseg.refine.sam_prompts import click_at, depth_in, inner_points

SIZE = (448, 448)
CENTRAL = 0.7
"""People aim at the middle of what is wrong. So a point is at least this share as deep in the
region that it means as the region's deepest pixel is."""
CLEARANCE = 0.15
"""How far, in sides of the crop, a point that holds the mask must be from one that trims it."""
MOST_CHANGE = 0.8
"""A point that trims or extends a mask changes less than this share of its area."""
MOST_OF_ISLAND, LEAST_REST = 0.7, 0.1

_CELLS = SIZE[0] // STRIDE, SIZE[1] // STRIDE


@dataclass(frozen=True)
class SamSelector:
    """A `Selector` that shows SAM the mask so far, and asks how the prompt changes it."""

    device: str = "cpu"

    def __call__(
        self, crop: Picture, mask: Mask, prompt: Selection, earlier: Sequence[Point]
    ) -> Floats:
        sam = load_sam(SAM, self.device)
        embedding = sam.encode(thinned(crop, SIZE), SIZE)
        if isinstance(prompt, BoxPrompt):
            return _in_box(sam, embedding, prompt, mask)
        aim, *given = (click_at(p.x, p.y, mask, Label(p.is_object)) for p in (prompt, *earlier))
        if not mask.any():
            answers, qualities = sam.decode(embedding, [*given, aim])
            areas = np.sum(answers > 0, axis=(1, 2))
            whole: Floats = answers[(qualities * areas**0.2).argmax()]
            return whole

        def ask(clicks: Sequence[Click], prior: Floats | None, sign: int) -> list[_Reading]:
            answers = sam.decode(embedding, clicks, prior)[0]
            return [_Reading.of(sign * each, mask, prompt) for each in answers]

        denials = [click[:2] for click in (aim, *given) if click[2] == Label.BACKGROUND]
        holding = [
            click
            for click in inner_points(resize_mask(mask, _CELLS))
            if all(math.dist(click[:2], denial) > CLEARANCE for denial in denials)
        ]
        prior, sign = 1.5 * SURE * (coverage(mask, _CELLS) - 0.5), 1 if prompt.is_object else -1
        readings = ask([*given, aim], prior, sign) + ask([*holding, *given, aim], prior, sign)
        readings = [each for each in readings if each.area < MOST_CHANGE * mask.sum()]
        if not any(each.centrality >= CENTRAL for each in readings):
            # The point is on a thing of its own, or the mask is too wrong to be a guide.
            readings += ask([(*aim[:2], Label.OBJECT)], None, 1)
        # By the second best, since one reading alone may be central by chance.
        least = CENTRAL * sorted(each.centrality for each in readings)[-2:][0]
        likely = np.sort([each.logits for each in readings if each.centrality >= least], axis=0)
        median: Floats = likely[(len(likely) - 1) // 2]
        return median if prompt.is_object else _with_island(median, mask, prompt)


def _with_island(logits: Floats, mask: Mask, point: Point) -> Floats:
    """Remove all of a separate region, if most of it goes anyway and the mask has more."""
    island = part_at(mask, point)
    is_apart = np.sum(mask & ~island) > LEAST_REST * mask.sum()
    if is_apart and np.mean(logits[island] > 0) > MOST_OF_ISLAND:
        logits[cv2.dilate(island.view(np.uint8), np.ones((3, 3), np.uint8)) > 0] = SURE
    return logits


class _Reading(NamedTuple):
    """One of SAM's answers, with the region under the point that it would change."""

    logits: Floats
    area: int
    centrality: float

    @classmethod
    def of(cls, logits: Floats, mask: Mask, point: Point) -> Self:
        logits = resize_smoothly(logits, mask.shape)
        changed = (logits > 0) & (mask != point.is_object)
        region = changed & part_at(changed, point)
        depth = depth_in(region)
        centrality = (depth[point.y, point.x] + 1) / (depth.max() + 1)
        return cls(logits, int(region.sum()), centrality * bool(region.any()))


def _in_box(sam: Sam, embedding: Embedding, box: BoxPrompt, grid: Mask) -> Floats:
    corners = [
        click_at(*pixel, grid, label)
        for pixel, label in zip(box.pixels, (Label.TOP_LEFT, Label.BOTTOM_RIGHT), strict=True)
    ]
    first = sam.decode(embedding, corners)[0][0]
    again: Floats = sam.decode(embedding, corners, first)[0][0]
    return again
