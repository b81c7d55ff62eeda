"""Variants of the shape-transfer method that exist only to be compared with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, repeat
from pathlib import Path

import numpy as np
from scipy import sparse

from coseg.core.arrays import Array, Floats, Integers
from coseg.core.workers import local_workers
from coseg.io.decode import decode
from coseg.methods.shape_transfer import ShapeTransfer
from coseg.methods.shape_transfer.labels import LabelSystem, Sparse, add_product

SWEEPS = 15


class Averaging(ShapeTransfer):
    """Every match has the same weight, as in the paper's figure 3."""

    def weigh(self, points: Array, pool: Array, neighbours: Integers) -> Floats:
        return np.full(neighbours.shape, 1 / neighbours.shape[1], np.float32)


class Diffusion(ShapeTransfer):
    """The soft labels come from equation 6 as printed, started from the masks in each round."""

    def label_system(self, weights: Sparse) -> "PrintedUpdate":
        exact = super().label_system(weights)
        printed = self.alpha + self.lambda_ + weights.multiply(weights).sum(axis=0)
        gain = (self.lambda_ / printed).astype(np.float32)
        return PrintedUpdate(exact.forward, exact.backward, exact.scaling, gain)


@dataclass(frozen=True)
class PrintedUpdate(LabelSystem):
    """Jacobi sweeps, but divided by the printed denominator: `gain` is `scaling` at alpha = 1."""

    gain: Floats

    def solve(
        self, labels: Array, start: Array, tolerance: float = 0, steps: int = SWEEPS
    ) -> Floats:
        soft = labels = np.array(labels, np.float32, order="C")
        for _ in range(steps):
            soft = self.sweep(labels, soft)
        return soft

    def sweep(self, labels: Floats, soft: Floats) -> Floats:
        # Y, less the off-diagonal part of (B'B + I) Z.
        mapped, rest = np.zeros_like(soft), soft * (1 / self.scaling - 1)[:, None]
        add_product(mapped, 1.0, self.forward, soft)
        add_product(rest, -1.0, self.backward, mapped)
        rest += labels
        rest *= self.gain[:, None]
        return rest


def solver_errors(
    photos: Sequence[Path], solvers: Mapping[str, ShapeTransfer], alphas: Sequence[float]
) -> dict[tuple[str, float], list[float]]:
    """Each solver's error after each step of the first round, at the centres of the patches."""
    method = ShapeTransfer()
    with local_workers() as workers:
        sample = list(workers.map(lambda photo: method.describe(decode(photo).picture), photos))
        descriptors = [method._descriptors(photo.picture) for photo in sample]
        rows = list(workers.map(method._link, descriptors, repeat(descriptors), count()))
    centres = [method._salient(photo)[:: method.stride, :: method.stride] for photo in sample]
    labels, weights = np.concatenate(centres, axis=None)[:, None], sparse.vstack(rows)

    errors = {}
    for alpha in alphas:
        exact = ShapeTransfer(alpha=alpha).label_system(weights).solve(labels, labels, 1e-8)
        for name, solver in solvers.items():
            system = replace(solver, alpha=alpha).label_system(weights)
            found = [system.solve(labels, labels, 0.0, steps + 1) for steps in range(SWEEPS)]
            squares = np.mean((np.array(found, float) - exact) ** 2, axis=(1, 2))
            errors[name, alpha] = list(np.sqrt(squares))
    return errors
