"""Small pictures of one object on a plain ground, with their true masks."""

import cv2
import numpy as np

SIZE = (150, 200)
COLOURS = [
    (220, 40, 40),
    (30, 60, 220),
    (240, 220, 30),
    (200, 40, 220),
    (20, 20, 20),
    (0, 230, 230),
]
_ANGLES = np.arange(10) * np.pi / 5
SHAPES = {
    "star": np.c_[np.sin(_ANGLES), -np.cos(_ANGLES)] * np.tile([[1], [0.4]], (5, 1)),
    "disk": np.c_[np.sin(_ANGLES), np.cos(_ANGLES)] * 0.8,
    "bar": [(-1.3, -0.2), (1.3, -0.2), (1.3, 0.2), (-1.3, 0.2)],
    "wedge": [(-1, 0.9), (0.9, 0.4), (-0.3, -1)],
    "hook": [(-0.8, -1), (-0.4, -1), (-0.4, 0.5), (0.9, 0.5), (0.9, 0.9), (-0.8, 0.9)],
    "bow": [(-1, -0.8), (0, -0.15), (1, -0.8), (1, 0.8), (0, 0.15), (-1, 0.8)],
}


def scene(seed, shape="star", colour=COLOURS[0], turn=0.0):
    rng = np.random.default_rng(seed)
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    corners = SHAPES[shape] @ rotation * rng.uniform(36, 46) + rng.uniform((85, 65), (115, 85))
    mask = cv2.fillPoly(np.zeros(SIZE, np.uint8), [corners.astype(np.int32)], 1) > 0
    picture = np.where(mask[..., None], colour, rng.integers(120, 180, 3))
    return (picture + rng.normal(0, 2, picture.shape)).clip(0, 255).astype(np.uint8), mask


def striped(seed, shape, colour):
    """A scene whose turn and textures are its own, so that it shares neither with another."""
    picture, mask = scene(seed, shape, colour, turn=seed)
    rows, columns = np.indices(SIZE)
    angle = seed * np.pi / 6 + np.where(mask, 0, np.pi / 2)
    waves = np.sin((rows * np.sin(angle) + columns * np.cos(angle)) / (1 + seed % 3 * 0.4))
    return (picture + 18 * waves[..., None]).clip(0, 255).astype(np.uint8), mask
