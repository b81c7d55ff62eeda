"""From a finished mask to its instances at full size."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt, find_objects

from coseg.core.arrays import Box, Floats, Integers, Mask, Picture, Size
from coseg.core.grids import coverage, moved, padded_box, resize, roomy_box, scaled_box
from coseg.networks.loading import load_sam
from coseg.networks.sam2.layout import STRIDE
from coseg.networks.weights import SAM
from coseg.refine.division import divide
from coseg.vision.regions import SPECK, Region, separate_objects

SIDE, MARGIN = 672, 0.1


@dataclass(frozen=True)
class Divider:
    """Divides a mask with SAM, and with a grid of `tokens` that covers its photo."""

    device: str = "cpu"

    def __call__(self, picture: Picture, mask: Mask, tokens: Floats) -> list[Region]:
        box = roomy_box(mask, MARGIN, 2)
        size, inside = (mask.shape[0], mask.shape[1]), _without_specks(mask)[box]
        small = coverage(inside, (SIDE // STRIDE,) * 2) > 0.5
        if not small.any():
            return [Region.of(mask)]
        sam = load_sam(SAM, self.device)
        embedding = sam.encode(picture[box], (SIDE, SIDE))
        cores = divide(sam, embedding, small, lambda part: mean_token(tokens, part, box, size))
        least = SPECK * max(each.sum() for each in cores)
        cores = [each for each in cores if each.sum() >= least]
        owners, top, left = _grown(cores, inside), box[0].start, box[1].start
        return [
            Region(owners[own] == number, moved(own, top, left), size)
            for number, own in enumerate(find_objects(owners), 1)
            if own
        ]


def mean_token(tokens: Floats, mask: Mask, box: Box, size: Size) -> Floats:
    """What a mask shows, as a unit vector. It covers a `box` of a photo of `size`, on any grid."""
    step = max(1, round(np.sqrt(mask.size) / 200))
    rows, columns = (
        ((span.start + (places * step + 0.5) / length * (span.stop - span.start)) * cells / side)
        for places, length, span, cells, side in zip(
            np.nonzero(mask[::step, ::step]), mask.shape, box, tokens.shape, size, strict=False
        )
    )
    cells = rows.astype(int) * tokens.shape[1] + columns.astype(int)
    # Squared, as a patch that the mask only grazes shows something else.
    weights = np.bincount(cells, minlength=tokens[..., 0].size) ** 2 + 1e-9
    total = weights.astype(np.float32) @ tokens.reshape(len(weights), -1).astype(np.float32)
    vector: Floats = total / np.linalg.norm(total)
    return vector


def _without_specks(mask: Mask) -> Mask:
    kept = np.zeros_like(mask)
    for each in separate_objects(mask):
        kept[each.box] |= each.mask
    return kept


def _grown(cores: list[Mask], mask: Mask) -> Integers:
    """Give each pixel of `mask` to the nearest core, with smooth seams."""
    labels = np.zeros(cores[0].shape, np.uint16)
    for number, core in enumerate(cores, 1):
        labels[core] = number
    nearest = labels[tuple(distance_transform_edt(labels == 0, None, False, True))]
    owners, claims = np.zeros(mask.shape, np.uint16), np.zeros(mask.shape, np.uint8)
    for number in np.unique(nearest):
        cell = padded_box(nearest == number, 3)
        box = scaled_box(cell, nearest.shape, mask.shape)
        soft = cv2.GaussianBlur((nearest[cell] == number) * np.uint8(254), (0, 0), 1) + np.uint8(1)
        claim = resize(soft, claims[box].shape)
        owners[box][claim > claims[box]] = number
        np.maximum(claims[box], claim, out=claims[box])
    owners[~mask] = 0
    return owners
