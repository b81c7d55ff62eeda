"""The group says which object is meant, and SAM says where all of it is."""

from dataclasses import dataclass

import cv2
import numpy as np

from coseg.core.arrays import Floats, Mask
from coseg.core.grids import coverage, resize, resize_smoothly, roomy_box, scaled_box
from coseg.core.prediction import SURE, Instance, Prediction, bounds_of
from coseg.networks.loading import load_sam
from coseg.networks.sam2.layout import STRIDE
from coseg.networks.sam2.predictor import Embedding, Sam
from coseg.networks.weights import SAM
from coseg.refine.sam_prompts import answer_for, around
from coseg.refine.scene import Scene
from coseg.vision.regions import regions_of
from coseg.vision.scores import jaccard

MARGIN = 0.12
"""The room around the coarse mask, as a share of its longer side."""
MOST_REGIONS = 6
COVERED, SAME_THING = 0.7, 0.45
"""A region is not asked about if earlier answers cover this much of it. The answer to a lesser
region must overlap it by the second share: a wisp of smoke must not bring in its whole trail."""
BACKGROUND_SCORE, SPILL = 0.15, 0.1
"""Around a crowd, SAM may take the ground. This share of sure background gives that away."""
PART, PART_SCORE = 0.02, 0.72
FAINT_SCORE = 0.25
"""What touches the main region and scores this much may be a part that the coarse cut lost."""
SCORE_WEIGHT, NEUTRAL_SCORE = 3.5, 0.36
"""SAM's outline lies a little inside the object, so the group's score tips it outwards."""


@dataclass(frozen=True)
class WholeObject:
    """Redraws each region of a coarse mask with SAM, on a crop squashed to `side` pixels."""

    side: int
    device: str = "cpu"

    def __call__(self, prediction: Prediction, scene: Scene) -> Prediction:
        if not prediction.instances:
            return prediction
        mask, picture = prediction.mask, scene.decoded.picture
        near, grid = roomy_box(mask, MARGIN, 4), (self.side // STRIDE,) * 2
        box, sam = scaled_box(near, mask.shape, picture.shape), load_sam(SAM, self.device)
        embedding = sam.encode(picture[box], (self.side, self.side))
        covered = coverage(mask[near], grid)
        scores = resize(resize_smoothly(prediction.scores, mask.shape)[near], grid).clip(0, 1)

        logits = _outlined(sam, embedding, covered, scores)
        logits += SCORE_WEIGHT * (scores - NEUTRAL_SCORE)
        if not (logits > 0).any():
            return prediction

        # The mask is doubtful where the two networks differ, and where SAM itself wavers.
        overlap = jaccard(logits > 0, covered > 0.5)
        wavering = np.count_nonzero(np.abs(logits) < SURE / 4) / np.count_nonzero(logits > 0)
        confidence = float(np.sqrt(prediction.confidence) * overlap / (1 + wavering))
        instance = Instance(logits, bounds_of(box), confidence)
        details = prediction.details | {"overlap": overlap}
        return Prediction(picture.shape[:2], (instance,), confidence, details, prediction.scores)


def _outlined(sam: Sam, embedding: Embedding, covered: Floats, scores: Floats) -> Floats:
    """The logits of all regions. Where SAM is not asked, or sees something else, they stand."""
    logits, standing = np.full(covered.shape, -SURE, np.float32), np.zeros(covered.shape, bool)
    background = (scores < BACKGROUND_SCORE) & ~(coarse := covered > 0.5)
    for rank, region in enumerate(regions_of(coarse)):
        if np.mean(logits[region] > 0) >= COVERED:
            continue
        if rank < MOST_REGIONS:
            extent = region if rank else _with_faint_parts(region, coarse, scores)
            answer = answer_for(sam, embedding, region, extent)
            spills = np.count_nonzero(background[answer > 0]) >= SPILL * np.sum(answer > 0)
            if not spills and (not rank or jaccard(answer > 0, region) >= SAME_THING):
                logits = np.maximum(logits, answer)
                continue
        standing |= region
    for part in _left_out(coarse & (logits <= 0) & ~standing, scores, coarse.sum()):
        answers, _ = sam.decode(embedding, around(part))
        overlaps = [jaccard((each > 0) & (logits <= 0), part) for each in answers]
        if max(overlaps) >= SAME_THING:
            logits = np.maximum(logits, answers[np.argmax(overlaps)])
    near = cv2.dilate(standing.view(np.uint8), np.ones((3, 3), np.uint8))
    joined: Floats = np.maximum(logits, 2 * SURE * (covered * near - 0.5)).clip(max=SURE)
    return joined


def _left_out(left: Mask, scores: Floats, area: int) -> list[Mask]:
    """SAM outlines one thing, and leaves out a bag or a partner. Unlike shadows, those score."""
    side = len(left) // 28
    thick = cv2.morphologyEx(left.view(np.uint8), cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    parts = regions_of(thick.view(bool))[:MOST_REGIONS]
    return [each for each in parts if each.sum() > PART * area and scores[each].mean() > PART_SCORE]


def _with_faint_parts(region: Mask, coarse: Mask, scores: Floats) -> Mask:
    _, labels = cv2.connectedComponents(((scores > FAINT_SCORE) | region).view(np.uint8))
    extent: Mask = region | ((labels == labels[region][0]) & ~coarse)
    return extent
