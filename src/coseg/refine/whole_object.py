"""The group says which object is meant, and SAM says where all of it is."""

from dataclasses import dataclass

import cv2
import numpy as np

from coseg.core.arrays import Box, Floats, Mask
from coseg.core.grids import coverage, padded_box, resize, resize_smoothly, scaled_box
from coseg.core.prediction import SURE, Instance, Prediction, bounds_of
from coseg.core.prompts import Point
from coseg.networks.loading import load_sam
from coseg.networks.sam2.layout import STRIDE
from coseg.networks.sam2.predictor import Embedding, Sam
from coseg.networks.weights import SAM
from coseg.refine.sam_prompts import answer_for, clicks_of
from coseg.refine.scene import Scene
from coseg.vision.scores import jaccard

MARGIN = 0.12
"""The room around the coarse mask, as a share of its longer side."""
MOST_REGIONS, SPECK = 6, 0.01
"""SAM is asked about this many regions. A speck is under this share of the largest."""
COVERED, SAME_THING = 0.7, 0.4
"""A region is not asked about if earlier answers cover this much of it. The answer to a lesser
region must overlap it by the second share: a wisp of smoke must not bring in its whole trail."""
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
        mask, picture, prompts = prediction.mask, scene.decoded.picture, scene.photo.prompts
        near, grid = _crop_around(mask), (self.side // STRIDE,) * 2
        box, sam = scaled_box(near, mask.shape, picture.shape), load_sam(SAM, self.device)
        embedding = sam.encode(picture[box], (self.side, self.side))
        covered = coverage(mask[near], grid)
        scores = resize(resize_smoothly(prediction.scores, mask.shape)[near], grid).clip(0, 1)
        points = prompts.cropped(scaled_box(near, mask.shape, prompts.size)).points(grid)

        logits = _outlined(sam, embedding, covered, scores, points)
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


def _crop_around(mask: Mask) -> Box:
    return padded_box(mask, round(MARGIN * max(mask[padded_box(mask, 0)].shape)) + 4)


def _outlined(
    sam: Sam, embedding: Embedding, covered: Floats, scores: Floats, points: list[Point]
) -> Floats:
    """The logits of all regions. Where SAM is not asked, or sees something else, they stand."""
    logits, standing = np.full(covered.shape, -SURE, np.float32), np.zeros(covered.shape, bool)
    for rank, region in enumerate(_regions(coarse := covered > 0.5)):
        if np.mean(logits[region] > 0) >= COVERED:
            continue
        if rank < MOST_REGIONS:
            extent = region if rank else _with_faint_parts(region, coarse, scores)
            answer = answer_for(sam, embedding, region, extent, clicks_of(points, region))
            if not rank or jaccard(answer > 0, region) >= SAME_THING:
                logits = np.maximum(logits, answer)
                continue
        standing |= region
    near = cv2.dilate(standing.view(np.uint8), np.ones((3, 3), np.uint8))
    logits = np.maximum(logits, 2 * SURE * (covered * near - 0.5))
    return logits.clip(max=SURE)


def _regions(mask: Mask) -> list[Mask]:
    """The connected regions that are no specks, the largest first."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    order = np.argsort(-areas, kind="stable")
    return [labels == index + 1 for index in order if areas[index] >= SPECK * areas.max()]


def _with_faint_parts(region: Mask, coarse: Mask, scores: Floats) -> Mask:
    _, labels = cv2.connectedComponents(((scores > FAINT_SCORE) | region).view(np.uint8))
    extent: Mask = region | ((labels == labels[region][0]) & ~coarse)
    return extent
