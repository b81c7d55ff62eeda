"""The inner-distance shape context (Ling and Jacobs, 2007), which articulation hardly changes."""

import math

import cv2
import numpy as np

from coseg.core.arrays import Array, Floats, Mask
from coseg.vision.kernel import kernel

DISTANCE_BINS = 5
ANGLE_BINS = 12


def inner_shape_contexts(mask: Mask, count: int) -> Array:
    """Describe `count` points, up to 256, evenly spaced along the mask's longest outline.

    Each point counts the others by the length of the shortest path to them inside the shape (in
    octaves about the mean length), and by the angle between that path and the outline.

    Returns
    -------
    (count, DISTANCE_BINS * ANGLE_BINS) uint8; all 0 for an empty mask.
    """
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not outlines:
        return np.zeros((count, DISTANCE_BINS * ANGLE_BINS), np.uint8)
    outline = max(outlines, key=len)
    inside = np.zeros(mask.shape, np.uint8)
    cv2.drawContours(inside, [outline], 0, 1, cv2.FILLED)
    # One pixel of slack, or a chord along a slanted side would leave the shape.
    inside = np.asarray(cv2.dilate(inside, np.ones((3, 3), np.uint8)), np.uint8)
    points = _evenly_spaced(outline[:, 0, ::-1], count)
    return _contexts(points, *inner_paths(points, inside))


def _evenly_spaced(outline: Array, count: int) -> Floats:
    closed = np.vstack([outline, outline[:1]])
    along = np.concatenate([[0], np.hypot(*np.diff(closed, axis=0).T).cumsum()])
    stops = np.linspace(0, along[-1], count, endpoint=False)
    return np.stack([np.interp(stops, along, axis) for axis in closed.T], axis=1)


@kernel
def inner_paths(points: Floats, inside: Array) -> tuple[Floats, Array]:
    """Shortest paths within a shape, between ``(row, column)`` points in order along its outline.

    Returns
    -------
    lengths : (n, n) float32
    first_steps : (n, n) int32, the point that each path visits first
    """
    count = len(points)
    lengths = np.full((count, count), np.inf, np.float32)
    first_steps = np.empty((count, count), np.int32)
    for start in range(count):
        for end in range(start, count):
            first_steps[start, end], first_steps[end, start] = end, start
            down, right = points[end, 0] - points[start, 0], points[end, 1] - points[start, 1]
            length = math.sqrt(down * down + right * right)
            steps = 0 if end - start in (1, count - 1) else int(length)
            for step in range(1, steps):
                row = int(points[start, 0] + down * step / steps + 0.5)
                if not inside[row, int(points[start, 1] + right * step / steps + 0.5)]:
                    break
            else:
                lengths[start, end] = lengths[end, start] = length
    for via in range(count):
        for start in range(count):
            so_far, first = lengths[start, via] + np.float32(1e-3), first_steps[start, via]
            for end in range(count):
                if so_far + lengths[via, end] < lengths[start, end]:
                    lengths[start, end] = so_far + lengths[via, end]
                    first_steps[start, end] = first
    return lengths, first_steps


@kernel
def _contexts(points: Floats, lengths: Floats, first_steps: Array) -> Array:
    count = len(points)
    contexts = np.zeros((count, DISTANCE_BINS * ANGLE_BINS), np.uint8)
    mean = lengths.mean() + 1e-6
    for start in range(count):
        after, before = points[(start + 1) % count], points[start - 1]
        tangent = math.atan2(after[0] - before[0], after[1] - before[1])
        for end in range(count):
            if end != start:
                step = points[first_steps[start, end]]
                angle = math.atan2(step[0] - points[start, 0], step[1] - points[start, 1]) - tangent
                # The half centres a bin on the tangent, along which many paths leave.
                sector = math.floor(angle / (2 * math.pi) * ANGLE_BINS + 0.5) % ANGLE_BINS
                ring = math.floor(math.log2(lengths[start, end] / mean + 1e-6) + 3.5)
                contexts[start, min(max(ring, 0), DISTANCE_BINS - 1) * ANGLE_BINS + sector] += 1
    return contexts
