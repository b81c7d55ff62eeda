"""The alternation between one score for the group and a cut in each photo."""

from collections.abc import Sequence

import numpy as np

from coseg.arrays import Floats
from coseg.methods.base import ParallelMap
from coseg.methods.consensus.hints import carry_over, from_example, from_points, overrules
from coseg.methods.consensus.regression import Labels, Regression, prototypes
from coseg.methods.consensus.view import View
from coseg.vision.resize import coverage

SAME_OBJECT = 0.4
REWEIGHTED_ROUNDS = 2
"""Later rounds keep the weights, and with them the covariance, which is most of a round's cost."""


class Group:
    """The photos of a sample, with their labels so far and what hints have decided."""

    def __init__(
        self, views: Sequence[View], labels: Sequence[Labels], ridge: float, parallel: ParallelMap
    ) -> None:
        self.views, self._ridge, self._parallel = views, ridge, parallel
        self.known = {i: known for i, view in enumerate(views) if (known := from_example(view))}
        self.labels = list(labels)
        self._chosen: Floats | None = None  # The object that hints put in place of the group's.
        if self.known:
            self._spread_hints()

    def alternate(self, rounds: int) -> Floats:
        """Learn the score from the labels `rounds` times, with new labels cut in between."""
        for index in range(rounds):
            if index < REWEIGHTED_ROUNDS:
                regression = Regression(self.views, self.labels, self._ridge, self._parallel)
            joint, left_out = regression.solve(self.labels)
            if index < rounds - 1:
                self._relabel(left_out)
        return joint

    def obey_points(self, coefficients: Floats) -> bool:
        """Take each point as a correction of what `coefficients` give. False if there are none."""
        pointed = {
            index: known
            for index, view in enumerate(self.views)
            if view.hint and (known := from_points(view, view.scores(coefficients)))
        }
        if pointed:
            self._relabel([coefficients] * len(self.views))
            self.known |= pointed
            self._spread_hints()
        return bool(pointed)

    def _spread_hints(self) -> None:
        """Hints mend the other photos' labels; or replace them, if they mean another object."""
        if not overrules(self.views, self.labels, self.known):
            self.labels = carry_over(self.views, self.labels, self.known, self._parallel)
            return
        views = [self.views[index] for index in self.known]
        labels = [known.labels(self.labels[index]) for index, known in self.known.items()]
        taught, _ = Regression(views, labels, self._ridge, self._parallel).solve(labels)
        self._chosen = prototypes(views, labels)
        self._relabel([taught] * len(self.views))

    def _relabel(self, coefficients: Sequence[Floats] | Floats) -> None:
        def relabel(index: int) -> Labels:
            view, known = self.views[index], self.known.get(index)
            scores = view.scores(coefficients[index])
            mask = view.coarse.cut(known.scores(scores) if known else scores)
            labels = Labels(coverage(mask, view.grid).ravel())
            if known:
                return known.labels(labels)
            # Photos that lack the chosen object must not agree on another among themselves.
            if (
                self._chosen is not None
                and (self._chosen @ prototypes([view], [labels]).T).max() < SAME_OBJECT
            ):
                return Labels(np.zeros_like(labels.shares), is_sure=True)
            return labels

        self.labels = list(self._parallel(relabel, range(len(self.views))))
