"""The alternation between one score for the group and a cut in each photo."""

from collections.abc import Mapping, Sequence

import numpy as np

from coseg.core.arrays import Floats
from coseg.core.grids import coverage
from coseg.methods.base import ParallelMap
from coseg.methods.consensus.regression import Labels, Regression, prototypes
from coseg.methods.consensus.view import View

REWEIGHTED_ROUNDS = 2
"""Later rounds keep the weights, and with them the covariance, which is most of a round's cost."""
EXAMPLE_TRUST = 10.0
SAME_OBJECT = 0.4


class Group:
    """The photos of a sample, with their labels so far."""

    def __init__(
        self, views: Sequence[View], labels: Sequence[Labels], ridge: float, parallel: ParallelMap
    ) -> None:
        self.views, self.labels, self._ridge, self._parallel = views, list(labels), ridge, parallel
        self._examples: dict[int, Labels] = {}

    def alternate(self, rounds: int) -> Floats:
        """Learn the score from the labels `rounds` times, with new labels cut in between."""
        for index in range(rounds):
            if index < REWEIGHTED_ROUNDS:
                regression = Regression(self.views, self.labels, self._ridge, self._parallel)
            if index < rounds - 1:
                self._relabel(regression.solve_without_each(self.labels))
        return regression.solve(self.labels)

    def restart_from(self, examples: Mapping[int, Floats]) -> None:
        """Label all photos as these few teach, which keep their shares of object from now on."""
        self._examples = {index: Labels(each, EXAMPLE_TRUST) for index, each in examples.items()}
        views, labels = [self.views[index] for index in examples], [*self._examples.values()]
        taught = Regression(views, labels, self._ridge, self._parallel).solve(labels)
        self._relabel([taught] * len(self.views))

    def _relabel(self, coefficients: Sequence[Floats] | Floats) -> None:
        chosen = [prototypes([self.views[i]], [each])[0] for i, each in self._examples.items()]

        def relabel(index: int) -> Labels:
            if index in self._examples:
                return self._examples[index]
            view = self.views[index]
            cut = view.coarse.cut(view.scores(coefficients[index]))
            labels = Labels(coverage(cut, view.grid).ravel())
            # Photos that lack the chosen object must not agree on another among themselves.
            if chosen and np.max(chosen @ prototypes([view], [labels]).T) < SAME_OBJECT:
                return Labels(np.zeros_like(labels.shares), is_sure=True)
            return labels

        self.labels = list(self._parallel(relabel, range(len(self.views))))
