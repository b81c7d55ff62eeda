"""What a prompt says of its own photo's patches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from coseg.core.arrays import Floats, Integers, Mask
from coseg.core.grids import coverage
from coseg.methods.consensus.affinity import unit
from coseg.methods.consensus.regression import Labels, prototypes
from coseg.methods.consensus.seeds import two_means_threshold
from coseg.methods.consensus.view import View

PROMPT_TRUST = 10.0
POINT_LIKENESS = (0.15, 0.7)
"""A patch follows a point that it resembles more than it does the point's rivals, within these."""
DEEP = 0.2
EDGE_LIKENESS = {0: 0.75, 1: 0.85}
"""For a touch-up that excludes, and one that includes."""
POINT_REACH = 0.15
LARGEST_TOUCH_UP = 0.02
CORE_LIKENESS = 0.9
OVERRULED = 0.5


@dataclass(frozen=True)
class PromptLabels:
    """The patches of a photo that its prompt decides, and how much of each is object.

    A touch-up says that the rest of its photo is right. Its patches straddle the outline, so the
    score is not learned from them: they would teach that legs and ears are background.
    """

    places: Integers
    shares: Floats
    is_touch_up: bool = False

    def scores(self, scores: Floats) -> Floats:
        scores = scores.copy()
        scores[self.places] = self.shares
        return scores

    def labels(self, labels: Labels) -> Labels:
        trust = np.full_like(labels.shares, labels.trust)
        trust[self.places] = PROMPT_TRUST
        shares = self.scores(labels.shares)
        return Labels(shares, trust, is_sure=not shares.any())


def from_example(view: View) -> PromptLabels | None:
    if not view.prompts.is_mask:
        return None
    shares = coverage(view.prompts.mask(), view.grid).ravel()
    return PromptLabels(np.arange(len(shares)), shares)


def from_points(view: View, scores: Floats) -> PromptLabels | None:
    """Each point decides the like patches around it that `scores` gets wrong in the same way.

    A point deep inside a mistake names a whole thing, which reaches as far as patches resemble it
    more than its rivals. A point near the outline is a touch-up. It leaves alone the patches of
    which the scores are far surer, and their look-alikes, or a halo would take the object with it.
    """
    if not (points := view.prompts.points(view.grid)):
        return None
    included, excluded = (
        [point.y * view.grid[1] + point.x for point in points if point.is_object == is_object]
        for is_object in (True, False)
    )
    shares, claims = np.zeros_like(scores), np.zeros_like(scores)
    is_touch_up = True
    for places, wanted in ((included, 1), (excluded, 0)):
        wrongness = 0.5 - scores if wanted else scores - 0.5
        is_deep = cv2.erode(wrongness.reshape(view.grid), np.ones((3, 3), np.uint8)).ravel() > DEEP
        for place in places:
            likeness = view.keys @ view.keys[place]
            core = (wrongness > wrongness[place] + POINT_REACH) & ~is_deep[place]
            if is_deep[place]:
                rivals = (
                    _scenery(view, place)
                    if wanted
                    else _other_objects(view, scores, place, included)
                )
                needed = np.clip(_likeness_to(view, rivals) if rivals.any() else 1, *POINT_LIKENESS)
            else:
                needed = np.maximum(EDGE_LIKENESS[wanted], CORE_LIKENESS * _likeness_to(view, core))
            is_wrong = ~core & (wrongness > min(0, wrongness[place] - 0.1))
            region = _region(view, is_wrong & (likeness > np.maximum(needed, claims)), place)
            shares[region], claims[region] = wanted, likeness[region]
            is_touch_up &= not is_deep[place] and region.mean() < LARGEST_TOUCH_UP
    return PromptLabels(np.flatnonzero(claims), shares[claims > 0], is_touch_up)


def with_points(view: View, scores: Floats) -> Floats:
    fixed = from_points(view, scores)
    return fixed.scores(scores) if fixed else scores


def _scenery(view: View, place: int) -> Mask:
    """The rivals of a point on a salient thing: the less salient half of the photo."""
    salience = view.features.salience.ravel()
    is_salient = salience[place] >= two_means_threshold(salience)
    scenery: Mask = (salience < np.median(salience)) & is_salient
    return scenery


def _other_objects(view: View, scores: Floats, place: int, included: list[int]) -> Mask:
    """The rivals of a point on a wrong object: included points, and the mask's other regions."""
    own = _region(view, scores > 0.5, place)
    rivals = (scores > 0.5) & ~own
    rivals &= rivals.sum() >= own.sum() / 4  # A few specks are no object.
    rivals[included] = True
    return rivals


def _likeness_to(view: View, patches: Mask) -> Floats:
    likeness: Floats = (view.keys @ view.keys[patches].T).max(axis=1, initial=0)
    return likeness


def _region(view: View, patches: Mask, place: int) -> Mask:
    """The patch at `place`, and those of `patches` that are connected to it."""
    joined = patches | (np.arange(len(patches)) == place)
    _, parts = cv2.connectedComponents(joined.reshape(view.grid).view(np.uint8))
    region: Mask = parts.ravel() == parts.flat[place]
    return region


def overrules(
    views: Sequence[View], labels: Sequence[Labels], fixed: Mapping[int, PromptLabels]
) -> bool:
    """Whether the prompts reject what the group took for its object, and name a different thing."""
    kept, rejected = np.zeros((2, views[0].semantic.shape[1]), np.float32)
    for index, each in fixed.items():
        shares = each.scores(labels[index].shares)
        kept += shares @ views[index].semantic
        rejected += np.maximum(labels[index].shares - shares, 0) @ views[index].semantic
    others = [each for index, each in enumerate(prototypes(views, labels)) if index not in fixed]
    if not (others and kept.any()):
        return False
    kept_likeness, rejected_likeness = np.median(
        unit(np.stack([kept, rejected])) @ np.transpose(others), axis=1
    )
    return bool(kept_likeness < OVERRULED * rejected_likeness)
