"""Detail for an enlarged map, from a picture (the fast guided filter of He and Sun, 2015)."""

import cv2
import numpy as np

from coseg.core.arrays import Array, Floats
from coseg.core.grids import resize


def guided_detail(values: Floats, image: Array, sigma: float, noise: float) -> Floats:
    """What to add to the enlarged `values` so that they follow the colours inside each cell.

    Around each cell, the values are fitted as a linear function of the cells' mean colours. Its
    slope then applies to each pixel's departure from that mean.

    Parameters
    ----------
    values : (rows, columns) floats
    image : (height, width, 3) array
    sigma
        The reach of each fit, in cells.
    noise
        The variance of colour below which nothing is concluded.
    """

    def nearby(table: Array) -> Array:
        return cv2.GaussianBlur(table.reshape(*values.shape, -1), (0, 0), sigma).reshape(
            table.shape
        )

    pixels = image.astype(np.float32) - 128
    cells = resize(pixels, values.shape)
    columns = np.dstack([cells, values])
    means = nearby(columns)
    covariance = nearby(cells[..., None] * columns[..., None, :])
    covariance -= means[..., :3, None] * means[..., None, :]
    slopes = np.linalg.solve(covariance[..., :3] + noise * np.eye(3), covariance[..., 3:])
    pixels -= cv2.resize(cells, image.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    slopes = resize(slopes[..., 0].astype(np.float32), image.shape)
    detail: Floats = np.einsum("ijk,ijk->ij", slopes, pixels)
    return detail
