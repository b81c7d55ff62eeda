"""From scores on patches to a mask on pixels."""

import cv2
import numpy as np

from coseg.core.arrays import Array, Floats, Mask
from coseg.core.grids import resize
from coseg.methods.consensus.features import Features
from coseg.methods.consensus.guided import guided_detail
from coseg.methods.consensus.palette import blur_cells, count_colours, look_up
from coseg.vision.barrier import barrier_distance
from coseg.vision.graphcut import contrast_links, cut

SCORE_WEIGHT = 14.0
HOPELESS_SCORE = 0.15
DETAIL_WEIGHT, MOST_DETAIL, DETAIL_PATCHES, DETAIL_NOISE = 0.5, 0.25, 0.7, 10.0
COLOUR_SPREAD = 8.0
NEARBY_PATCHES = 2.0
NEARBY_WEIGHT = 2.0
HALO_WEIGHT, FAINT_EDGE = 6.0, 6.0
WALLED_WEIGHT, STRONG_EDGE = 1.5, 30.0
MOST_EVIDENCE = 2.5
SMOOTHNESS = 1.15
LINK_FLOOR = 0.05


class ColourCut:
    """One photo at one resolution, ready to be cut many times.

    Parameters
    ----------
    step
        Use every `step`-th pixel of the features' image.
    """

    def __init__(self, features: Features, step: int = 1) -> None:
        self._colours = np.ascontiguousarray(features.colours[::step, ::step])
        self.size = self._colours.shape
        self._is_last = step == 1
        self._table = (*features.grid, len(features.palette))
        self._patch_side = float(np.sqrt(self._colours.size / features.salience.size))
        self._image = resize(features.image, self.size)
        self._channels = cv2.split(self._image)
        self._links = contrast_links(self._image, floor=LINK_FLOOR)
        distances = np.square(features.palette[:, None] - features.palette).sum(axis=2)
        self._likeness = np.exp(-np.minimum(distances / (2 * COLOUR_SPREAD**2), 30))
        self.histograms = self._count(np.ones(self.size, bool))

    def cut(self, scores: Floats) -> Mask:
        """The mask that best agrees with `scores` (1 on the object, 0 off it), colour and edges."""
        grid = np.asarray(scores, np.float32).reshape(self._table[:2])
        score = cv2.resize(grid, self.size[::-1], interpolation=cv2.INTER_CUBIC)
        edges = self._edge_evidence(score < HOPELESS_SCORE)
        if self._is_last:
            detail = guided_detail(grid.clip(0, 0.9), self._image, DETAIL_PATCHES, DETAIL_NOISE)
            score += DETAIL_WEIGHT * detail.clip(-MOST_DETAIL, MOST_DETAIL)
        preference = SCORE_WEIGHT * (score - 0.5)
        preference += self._colour_evidence(score > 0.5) + edges

        smoothness = SMOOTHNESS * self._patch_side
        preference[(score < HOPELESS_SCORE) | (preference < -10)] = -np.inf
        preference[preference > 10] = np.inf
        return cut(preference, self._links, smoothness)

    def barrier(self, seeds: Mask) -> Array:
        """The strongest edge, in any channel, on the easiest way from each pixel to `seeds`."""
        barrier: Array = np.max([barrier_distance(each, seeds) for each in self._channels], axis=0)
        return barrier

    def _count(self, counted: Mask) -> Floats:
        counts: Floats = count_colours(self._colours, counted, self._table) @ self._likeness
        return counts

    def _colour_evidence(self, guess: Mask) -> Floats:
        """The log odds of each pixel's colour on and off the object, overall and nearby."""
        on = self._count(guess)
        off = np.maximum(self.histograms - on, 0)

        all_on, all_off = (side.sum(axis=(0, 1)) / (side.sum() + 1e-6) for side in (on, off))
        rare = 1e-3 / len(all_on)
        overall = np.log((all_on + rare) / (all_off + rare))

        prior = 0.08 * self.histograms.mean()
        near_on, near_off = (blur_cells(side, NEARBY_PATCHES) + prior for side in (on, off))
        balance = near_off.sum(axis=2, keepdims=True) / near_on.sum(axis=2, keepdims=True)
        nearby = np.log(near_on / near_off * balance)

        table = NEARBY_WEIGHT * nearby.clip(-MOST_EVIDENCE, MOST_EVIDENCE)
        table += overall.clip(-MOST_EVIDENCE, MOST_EVIDENCE)
        return look_up(self._colours, table)

    def _edge_evidence(self, background: Mask) -> Floats:
        """Against what sure background reaches with no edge at all, as sky does around a mast.

        The last cut also favours what strong edges wall off from it, which saves thin parts. The
        coarse cuts do not: as labels, that would grow the object in every round.
        """
        halo, open_ = np.exp(-np.square(np.arange(257) / [[FAINT_EDGE], [STRONG_EDGE]]))
        table = self._is_last * WALLED_WEIGHT * (1 - open_) - HALO_WEIGHT * halo
        evidence: Floats = table.astype(np.float32).take(self.barrier(background))
        return evidence
