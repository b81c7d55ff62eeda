"""The alternation between one score for the group and a cut in each photo."""

from collections.abc import Sequence

import numpy as np

from coseg.arrays import Floats
from coseg.methods.base import ParallelMap
from coseg.methods.consensus.correction import Correction, Score
from coseg.methods.consensus.hints import Known, from_example, from_points, overrules
from coseg.methods.consensus.presence import soft_overlap
from coseg.methods.consensus.regression import Labels, Regression, prototypes
from coseg.methods.consensus.view import View
from coseg.vision.resize import coverage

REWEIGHTED_ROUNDS = 2
"""Later rounds keep the weights, and with them the covariance, which is most of a round's cost."""
HINTED_ROUNDS = 2
NEARLY_RIGHT = 0.8
POINT_SHARE = 0.5
SAME_OBJECT = 0.4


class Group:
    """The photos of a sample, with their labels so far and what hints have decided."""

    def __init__(
        self, views: Sequence[View], labels: Sequence[Labels], ridge: float, parallel: ParallelMap
    ) -> None:
        self.views, self._ridge, self._parallel = views, ridge, parallel
        self.labels = list(labels)
        self.known: dict[int, Known] = {}
        self._chosen: Floats | None = None  # The object that hints put in place of the group's.

    def alternate(self, rounds: int) -> Floats:
        """Learn the score from the labels `rounds` times, with new labels cut in between."""
        for index in range(rounds):
            if index < REWEIGHTED_ROUNDS:
                regression = Regression(self.views, self.labels, self._ridge, self._parallel)
            if index < rounds - 1:
                self._relabel(regression.solve_without_each(self.labels))
        return regression.solve(self.labels)

    def obey_hints(self, coefficients: Floats) -> Score:
        """Take the hints as corrections of what `coefficients` give.

        The score is learned again only if it is far off, since each round lets the object drift.
        What is then left of its errors on the hinted photos is added to every photo's score.
        Touch-ups come last: they vouch for the rest of their photo as the other hints leave it.
        """
        self._relabel([coefficients] * len(self.views))
        touched = []
        for index, view in enumerate(self.views):
            known = from_example(view) or from_points(view, view.scores(coefficients))
            if known and known.is_touch_up:
                touched.append(index)
            elif known:
                self.known[index] = known
        if not all(map(self._is_nearly_right, self.known)):
            self._spread_hints()
            coefficients = self.alternate(HINTED_ROUNDS)
        score = self._corrected(Score(coefficients), list(self.known))
        for index in touched:
            if known := from_points(self.views[index], score.at(self.views[index])):
                self.known[index] = known
        return self._corrected(score, touched)

    def _is_nearly_right(self, index: int) -> bool:
        return (
            self.views[index].hint.mask is not None
            and soft_overlap(self.labels[index].shares, self.known[index].shares) >= NEARLY_RIGHT
        )

    def _corrected(self, score: Score, photos: Sequence[int]) -> Score:
        if not photos:
            return score
        errors = [(self.views[index].keys, self._errors(index, score)) for index in photos]
        return Score(score.coefficients, (*score.corrections, Correction.of(errors)))

    def _errors(self, index: int, score: Score) -> Floats:
        view, known = self.views[index], self.known[index]
        scores = score.at(view)
        if view.hint.mask is not None:
            # The scores' error alone would move outlines that the cut already puts right.
            return known.shares - (np.clip(scores, 0, 1) + _cut(view, scores)) / 2
        # A point decides whole patches, and the cut says how much of each really changes.
        return POINT_SHARE * (_cut(view, known.scores(scores)) - _cut(view, scores))

    def _spread_hints(self) -> None:
        """Hints mend the other photos' labels; or replace them, if they mean another object."""
        if not overrules(self.views, self.labels, self.known):
            self._carry_over()
            return
        views = [self.views[index] for index in self.known]
        labels = [known.labels(self.labels[index]) for index, known in self.known.items()]
        taught = Regression(views, labels, self._ridge, self._parallel).solve(labels)
        self._chosen = prototypes(views, labels)
        self._relabel([taught] * len(self.views))

    def _carry_over(self) -> None:
        errors = []
        for index, known in self.known.items():
            shares, places = self.labels[index].shares, known.places
            errors.append((self.views[index].keys[places], (known.scores(shares) - shares)[places]))
        correction = Correction.of(errors)

        def correct(index: int) -> Labels:
            shares = self.labels[index].shares + correction.at(self.views[index])
            labels, known = Labels(shares.clip(0, 1)), self.known.get(index)
            return known.labels(labels) if known else labels

        self.labels = list(self._parallel(correct, range(len(self.views))))

    def _relabel(self, coefficients: Sequence[Floats] | Floats) -> None:
        def relabel(index: int) -> Labels:
            view, known = self.views[index], self.known.get(index)
            scores = view.scores(coefficients[index])
            labels = Labels(_cut(view, known.scores(scores) if known else scores))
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


def _cut(view: View, scores: Floats) -> Floats:
    return coverage(view.coarse.cut(scores), view.grid).ravel()
