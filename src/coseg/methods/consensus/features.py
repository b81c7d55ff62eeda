"""What is kept of one photo."""

from dataclasses import dataclass

import numpy as np

from coseg.core.arrays import Array, Floats, Integers, Picture, Size
from coseg.core.grids import frame, resize, size_with_area
from coseg.methods.consensus.affinity import transitions, unit
from coseg.methods.consensus.palette import learn_palette, palette_indices
from coseg.networks.dinov2.tokens import Tokens
from coseg.vision.colour import perceptual

PIXELS_PER_PATCH = 100
COLOURS = 64
SEMANTIC_TEMPERATURE = 0.1
WALK_STEPS = 64
LINGERING_POWER = 0.6


@dataclass(frozen=True)
class Features:
    """One photo as a grid of patches, and as a small picture to cut.

    Attributes
    ----------
    semantic, appearance : (rows, columns, width) float16
        Unit tokens of the backbone's last block and of a middle one.
    salience : (rows, columns) float32
        How much each patch stands out in this photo alone; about 1 at the most.
    image : (height, width, 3) uint8
        In the colours of `perceptual`.
    palette : (colours, 3) float32
    colours : (height, width) uint8
        Each pixel's place in the palette.
    """

    semantic: Floats
    appearance: Floats
    salience: Floats
    image: Array
    palette: Floats
    colours: Integers

    @property
    def grid(self) -> Size:
        rows, columns = self.salience.shape
        return rows, columns


def describe_photo(picture: Picture, tokens: Tokens) -> Features:
    rows, columns, _ = tokens.last.shape
    size = size_with_area(picture.shape, rows * columns * PIXELS_PER_PATCH)
    image = perceptual(resize(picture, size))
    palette = learn_palette(image[::2, ::2], COLOURS)
    semantic = unit(tokens.last)
    return Features(
        semantic=semantic.astype(np.float16),
        appearance=unit(tokens.middle).astype(np.float16),
        salience=salience(semantic, tokens.attention),
        image=image,
        palette=palette,
        colours=palette_indices(image, palette),
    )


def salience(semantic: Floats, attention: Floats) -> Floats:
    """What the network attends to, times how far that is from the frame among like patches.

    Attention alone also favours striking scenery. Scenery reaches the frame, so a random walk
    between like patches leaves it in few steps, and lingers in an object.
    """
    grid = semantic.shape[:2]
    steps = transitions(semantic.reshape(-1, semantic.shape[2]), SEMANTIC_TEMPERATURE)
    shares = np.exp(attention - attention.max(axis=(1, 2), keepdims=True))
    shares /= shares.sum(axis=(1, 2), keepdims=True)
    attended = steps @ np.sqrt(shares.mean(axis=0)).ravel()

    inside = ~frame(grid).ravel()
    lingering: Floats = np.ones(len(steps), np.float32)
    for _ in range(WALK_STEPS):
        lingering = 1 + inside * (steps @ lingering)
    product = attended * lingering**LINGERING_POWER
    return np.asarray(product / np.quantile(product, 0.98), np.float32).reshape(grid)
