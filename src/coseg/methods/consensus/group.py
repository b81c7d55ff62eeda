"""The alternation between one score for the group and a cut in each photo."""

from collections.abc import Sequence

import numpy as np

from coseg.core.arrays import Floats
from coseg.core.grids import coverage
from coseg.methods.base import ParallelMap
from coseg.methods.consensus.presence import soft_overlap
from coseg.methods.consensus.prompt_labels import PromptLabels, from_example, from_points, overrules
from coseg.methods.consensus.regression import Labels, Regression, prototypes
from coseg.methods.consensus.score import Residual, Score
from coseg.methods.consensus.view import View

REWEIGHTED_ROUNDS = 2
"""Later rounds keep the weights, and with them the covariance, which is most of a round's cost."""
PROMPTED_ROUNDS = 2
NEARLY_RIGHT = 0.8
POINT_SHARE = 0.5
SAME_OBJECT = 0.4


class Group:
    """The photos of a sample, with their labels so far and what prompts have decided."""

    def __init__(
        self, views: Sequence[View], labels: Sequence[Labels], ridge: float, parallel: ParallelMap
    ) -> None:
        self.views, self._ridge, self._parallel = views, ridge, parallel
        self.labels, self._kernel = list(labels), views[0].scaling.kernel
        self.fixed: dict[int, PromptLabels] = {}
        self._chosen: Floats | None = None  # The object that prompts put in place of the group's.

    def alternate(self, rounds: int) -> Floats:
        """Learn the score from the labels `rounds` times, with new labels cut in between."""
        for index in range(rounds):
            if index < REWEIGHTED_ROUNDS:
                regression = Regression(self.views, self.labels, self._ridge, self._parallel)
            if index < rounds - 1:
                self._relabel(regression.solve_without_each(self.labels))
        return regression.solve(self.labels)

    def obey_prompts(self, coefficients: Floats) -> Score:
        """Take the prompts as corrections of what `coefficients` give.

        The score is learned again only if it is far off, since each round lets the object drift.
        What is then left of its errors on the prompted photos is added to every photo's score.
        Touch-ups come last: they vouch for the rest of their photo as the other prompts leave it.
        """
        self._relabel([coefficients] * len(self.views))
        touched = []
        for index, view in enumerate(self.views):
            fixed = from_example(view) or from_points(view, view.scores(coefficients))
            if fixed and fixed.is_touch_up:
                touched.append(index)
            elif fixed:
                self.fixed[index] = fixed
        if not all(map(self._is_nearly_right, self.fixed)):
            self._spread_prompts()
            coefficients = self.alternate(PROMPTED_ROUNDS)
        score = self._corrected(Score(coefficients), list(self.fixed))
        for index in touched:
            if fixed := from_points(self.views[index], score.at(self.views[index])):
                self.fixed[index] = fixed
        return self._corrected(score, touched)

    def _is_nearly_right(self, index: int) -> bool:
        return (
            self.views[index].prompts.is_mask
            and soft_overlap(self.labels[index].shares, self.fixed[index].shares) >= NEARLY_RIGHT
        )

    def _corrected(self, score: Score, photos: Sequence[int]) -> Score:
        if not photos:
            return score
        errors = [(self.views[index].keys, self._errors(index, score)) for index in photos]
        return Score(score.coefficients, (*score.residuals, Residual.of(errors, self._kernel)))

    def _errors(self, index: int, score: Score) -> Floats:
        view, fixed = self.views[index], self.fixed[index]
        scores = score.at(view)
        if view.prompts.is_mask:
            # The scores' error alone would move outlines that the cut already puts right.
            return fixed.shares - (np.clip(scores, 0, 1) + _cut(view, scores)) / 2
        # A point decides whole patches, and the cut says how much of each really changes.
        return POINT_SHARE * (_cut(view, fixed.scores(scores)) - _cut(view, scores))

    def _spread_prompts(self) -> None:
        """Prompts mend the other photos' labels; or replace them, if they mean another object."""
        if not overrules(self.views, self.labels, self.fixed):
            self._carry_over()
            return
        views = [self.views[index] for index in self.fixed]
        labels = [fixed.labels(self.labels[index]) for index, fixed in self.fixed.items()]
        taught = Regression(views, labels, self._ridge, self._parallel).solve(labels)
        self._chosen = prototypes(views, labels)
        self._relabel([taught] * len(self.views))

    def _carry_over(self) -> None:
        errors = []
        for index, fixed in self.fixed.items():
            shares, places = self.labels[index].shares, fixed.places
            errors.append((self.views[index].keys[places], (fixed.scores(shares) - shares)[places]))
        residual = Residual.of(errors, self._kernel)

        def correct(index: int) -> Labels:
            shares = self.labels[index].shares + residual.at(self.views[index])
            labels, fixed = Labels(shares.clip(0, 1)), self.fixed.get(index)
            return fixed.labels(labels) if fixed else labels

        self.labels = list(self._parallel(correct, range(len(self.views))))

    def _relabel(self, coefficients: Sequence[Floats] | Floats) -> None:
        def relabel(index: int) -> Labels:
            view, fixed = self.views[index], self.fixed.get(index)
            scores = view.scores(coefficients[index])
            labels = Labels(_cut(view, fixed.scores(scores) if fixed else scores))
            if fixed:
                return fixed.labels(labels)
            # Photos that lack the chosen object must not agree on another among themselves.
            if (
                self._chosen is not None
                and (self._chosen @ prototypes([view], [labels]).T).max() < SAME_OBJECT
            ):
                return Labels(np.zeros_like(labels.shares), is_sure=True)
            return labels

        self.labels = list(self._parallel(relabel, range(len(self.views))))


def _cut(view: View, scores: Floats) -> Floats:
    return coverage(view.coarse.cut(scores), view.grid).ravel()
