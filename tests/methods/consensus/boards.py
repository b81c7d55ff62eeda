"""Photos of flat squares on a grid of 12 by 12 patches, whose tokens say which thing each is."""

import numpy as np

from coseg.methods.consensus.features import describe_photo
from coseg.methods.consensus.regression import Labels
from coseg.methods.consensus.view import Scaling, View
from coseg.networks.dinov2.tokens import Tokens

COLOURS = np.uint8([(120, 120, 120), (220, 30, 30), (30, 30, 220), (30, 200, 30)])
LEFT, RIGHT, BELOW = np.s_[2:6, 1:5], np.s_[2:6, 7:11], np.s_[7:11, 4:8]


def board(*things):
    """Each patch's thing: 0 for the background, else the number that is given with its place."""
    patches = np.zeros((12, 12), int)
    for number, place in things:
        patches[place] = number
    return patches


def pixels(patches):
    return patches.repeat(10, axis=0).repeat(10, axis=1)


def view_of(patches, *, seed=0, drawn=None):
    """`drawn` is the thing at each pixel, if that is not just its patch's."""
    noise = np.random.default_rng(seed).normal(0, 0.03, (12, 12, 8))
    tokens = np.float32(np.eye(8)[patches] + noise)
    attention = np.float32(3 * (patches > 0))[None]
    picture = COLOURS[pixels(patches) if drawn is None else drawn]
    features = describe_photo(picture, Tokens(tokens, tokens, attention))
    return View(features, Scaling())


def labels_of(patches):
    return Labels(np.float32(patches > 0).ravel())
