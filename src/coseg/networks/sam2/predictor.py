"""Encode a picture once, and then ask for the masks that points and boxes name in it."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from coseg.core.arrays import Floats, Picture, Size
from coseg.networks.onnx_session import Assembly, Session
from coseg.networks.pixels import normalised_pixels
from coseg.networks.sam2.layout import STRIDE, token_order

Encoder = Callable[[Floats], Sequence[Floats]]
"""From normalised ``(height, width, 3)`` pixels to three maps of tokens, in `token_order`."""


class Label(IntEnum):
    """What a point says."""

    BACKGROUND, OBJECT, TOP_LEFT, BOTTOM_RIGHT = range(4)


Click = tuple[float, float, Label]
"""``(x, y, label)``, in shares of the width and height."""


class Embedding(NamedTuple):
    """A picture, encoded at `size`."""

    size: Size
    maps: Sequence[Floats]


class Sam:
    """May be called from any number of threads. Without an `encoder`, all of it runs on the CPU."""

    def __init__(self, assembly: Assembly, encoder: Encoder | None = None) -> None:
        self._tensors, self._decoder = assembly.tensors, Session(assembly.models[1])
        self._encoder = encoder or _OnnxEncoder(assembly)
        self._grid_codes = lru_cache(8)(self._codes_of_grid)

    def encode(self, picture: Picture, size: Size) -> Embedding:
        """The whole picture, squashed to `size`."""
        return Embedding(size, self._encoder(normalised_pixels(picture, size)))

    def decode(
        self, embedding: Embedding, clicks: Sequence[Click], mask_input: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """SAM's single best guess, and then its three readings of an ambiguous prompt.

        Parameters
        ----------
        mask_input
            Logits from an earlier call, to improve on.

        Returns
        -------
        logits : (4, height / 4, width / 4) float32
        overlaps : (4,) float32
            The intersection over union that SAM expects of each.
        """
        size, (fine, middle, coarse) = embedding
        order, labels, given = token_order(size).ravel(), self._tensors["labels"], np.array(clicks)
        points = self._codes(given[:, :2]) + labels[given[:, 2].astype(int)]
        in_order, overlaps = self._decoder(
            fine=fine,
            middle=middle,
            coarse=coarse,
            positions=self._grid_codes(size),
            points=np.vstack([points, labels[-1]])[None],
            mask=np.zeros(len(order), np.float32) if mask_input is None else mask_input.take(order),
            has_mask=np.array([mask_input is not None], np.float32),
        )
        logits = np.empty_like(in_order)
        logits[:, order] = in_order
        return logits.reshape(-1, size[0] // STRIDE, size[1] // STRIDE), overlaps[0]

    def _codes(self, places: Floats) -> Floats:
        """The Fourier features of ``(x, y)`` shares."""
        angles = 2 * np.pi * (2 * places - 1) @ self._tensors["frequencies"]
        return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)

    def _codes_of_grid(self, size: Size) -> Floats:
        rows, columns = size[0] // STRIDE, size[1] // STRIDE
        y, x = np.divmod(token_order(size).reshape(-1, 16), columns)
        return self._codes(np.stack([(x.mean(1) + 0.5) / columns, (y.mean(1) + 0.5) / rows], 1))


class _OnnxEncoder:
    def __init__(self, assembly: Assembly) -> None:
        self._session, self._tensors = Session(assembly.models[0]), assembly.tensors
        self._positions = lru_cache(4)(self._positions_for)

    def __call__(self, pixels: Floats) -> list[Floats]:
        size = pixels.shape[0], pixels.shape[1]
        order, positions = token_order(size), self._positions(size)
        return self._session(pixels=pixels[None], order=order, positions=positions)

    def _positions_for(self, size: Size) -> Floats:
        rows, columns, window = size[0] // STRIDE, size[1] // STRIDE, self._tensors["window"]
        planes = self._tensors["background"].transpose(2, 0, 1)
        grid = np.dstack(
            [cv2.resize(each, (columns, rows), None, 0, 0, cv2.INTER_CUBIC) for each in planes]
        )
        grid += np.tile(window, (rows // len(window), columns // len(window), 1))
        return grid.reshape(rows * columns, -1)[token_order(size)]
