"""Reading masks as other tools draw them: in black and white, as labels, or as cut-outs."""

import cv2
import numpy as np

from coseg.core.arrays import Array, Mask
from coseg.core.errors import UnreadablePhotoError
from coseg.core.grids import frame
from coseg.core.photo import Source
from coseg.io.colour import to_srgb
from coseg.io.decode import decode
from coseg.io.deep import deep_samples
from coseg.io.layers import image_layers, split_alpha
from coseg.io.opening import open_image
from coseg.io.orientation import pending_orientation, to_upright

INVERTED = (
    "is white along most of its edge, so its object may be the black part or the white one. "
    "If it is black, invert the mask. If it is white, make the rest transparent."
)

_MAX_LABEL = 32
_NOISE = 16  # How far JPEG moves a flat colour.
_SAMPLE_SIDE = 300
_BLACK, _WHITE, _VOC_VOID = (0, 0, 0), (255, 255, 255), (224, 224, 192)


def read_mask(source: Source) -> Mask:
    """Read a mask, upright. The manual's "Masks that you give" says what counts as its object."""
    if isinstance(source, np.ndarray):
        return _object_in(*split_alpha(source))
    with open_image(source) as image:
        orientation = pending_orientation(image)
        if (samples := deep_samples(image)) is not None:
            mask = _object_in(*split_alpha(samples))
        else:
            layers = image_layers(image)
            mask = _object_in(
                layers.colour if layers.mode == "L" else to_srgb(layers), layers.alpha
            )
    return to_upright(mask.view(np.uint8), orientation).view(np.bool_)


def may_be_inverted(source: Source, mask: Mask) -> bool:
    """Whether `mask`, as read from `source`, could as well be a black object on white."""
    surrounds = mask[frame(mask.shape)].mean() > 2 / 3 and not mask.all()
    return bool(surrounds) and not isinstance(source, np.ndarray) and decode(source).opaque is None


def _object_in(colour: Array, alpha: Array | None) -> Mask:
    if alpha is None or alpha.min() > alpha.max() / 2:
        return _drawn_in(colour)
    opaque = _bright(alpha)
    if not opaque.any() or (backdrop := _own_backdrop(colour, opaque)) is None:
        return opaque
    return _drawn_in(np.where(opaque[..., None], np.atleast_3d(colour), backdrop)) & opaque


def _own_backdrop(colour: Array, opaque: Mask) -> int | None:
    """Black or white, if what is opaque is a mask with parts erased, and not the object alone."""
    colour = np.atleast_3d(colour)
    pixels, black = colour[opaque], opaque & ~colour.any(axis=2)
    if black[frame(black.shape)].mean() > 1 / 2:
        return 0
    is_grey = (pixels == pixels[:, :1]).all()
    if is_grey and 1 / 4 < black.sum() / len(pixels) < 1:  # All black would be a silhouette.
        return 0
    inks = _inks(pixels)
    levels = (level for level in (0, 255) if (inks == level).all(axis=1).any())
    return next(levels, None) if len(inks) > 1 else None


def _drawn_in(colour: Array) -> Mask:
    """The object in a picture without transparency."""
    if colour.ndim == 2:
        return _bright(colour)
    channels = np.moveaxis(colour, -1, 0)
    brightness = np.maximum.reduce(channels)
    if colour.dtype != np.uint8 or (brightness - np.minimum.reduce(channels)).max() <= _NOISE:
        return _bright(brightness)
    inks = _inks(colour.reshape(-1, 3))
    distance = _distance(colour, _backdrop(colour, inks))
    if len(inks):
        return np.asarray((distance > _NOISE) & (_distance(colour, _VOC_VOID) > 0))
    # A blurred outline lies halfway to the colour beside it.
    outline = np.maximum(cv2.dilate(distance, np.ones((3, 3), np.uint8)) // 2, 2 * _NOISE)
    return _without_specks(distance > outline)


def _inks(pixels: Array) -> Array:
    """The few flat colours of a drawing. A photo, or what JPEG has blurred, has none."""
    sample = pixels[:: max(1, len(pixels) // _SAMPLE_SIDE**2) | 1]
    colours, counts = np.unique(sample, axis=0, return_counts=True)
    commonest = np.argsort(-counts)[:_MAX_LABEL]
    others = counts.sum() - counts[commonest].sum()
    return colours[commonest if others <= (counts.sum() - counts.max()) / 10 else []]


def _backdrop(colour: Array, inks: Array) -> tuple[int, ...]:
    """Black in any drawing that has it. Otherwise the plain colour along the edge."""
    if not inks.any(axis=1).all():
        return _BLACK
    edge = colour[frame(colour.shape[:2])][None]
    typical = tuple(np.median(edge[0], axis=0).astype(int).tolist())
    for candidate, share in ((_BLACK, 0.25), (_WHITE, 0.25), (typical, 0.75)):
        if (_distance(edge, candidate) <= _NOISE).mean() > share:
            return candidate
    raise UnreadablePhotoError(
        "it has no plain background, so it looks like a photo; give a white object on black"
    )


def _distance(colour: Array, other: tuple[int, ...]) -> Array:
    difference = cv2.absdiff(np.ascontiguousarray(colour), np.full_like(colour, other, order="C"))
    return np.asarray(np.maximum.reduce(np.moveaxis(difference, -1, 0)))


def _without_specks(mask: Mask) -> Mask:
    """Drop what JPEG leaves around a cut-out, and fill the highlights that match its backdrop."""
    smallest = np.count_nonzero(mask) / 500
    for _ in range(2):
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
        mask = ~(mask & (stats[:, cv2.CC_STAT_AREA] >= smallest)[np.asarray(labels, int)])
    return mask


def _bright(values: Array) -> Mask:
    if values.dtype.kind == "f":
        return np.asarray(values > max(1, np.nan_to_num(values).max()) / 2)
    peak = int(values.max())
    return values > (0 if peak <= _MAX_LABEL else peak // 2)
