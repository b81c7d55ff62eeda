"""What a corrected mask says of its photo's patches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from coseg.core.arrays import Floats
from coseg.core.grids import coverage
from coseg.methods.base import Lesson
from coseg.methods.consensus.affinity import unit
from coseg.methods.consensus.features import Features
from coseg.methods.consensus.score import Score
from coseg.methods.consensus.view import Scaling, View

OVERRULED = 0.5


@dataclass(frozen=True)
class PatchLesson:
    """How much of each patch was object `before` the user's correction, and is `after` it."""

    view: View
    before: Floats
    after: Floats

    @classmethod
    def of(cls, lesson: Lesson[Features], scaling: Scaling, *, mirrored: bool = False) -> Self:
        view = View(lesson.mirrored if mirrored else lesson.features, scaling)
        shares = (coverage(mask, view.grid) for mask in (lesson.before, lesson.after))
        return cls(view, *(each[:, :: -1 if mirrored else 1].ravel() for each in shares))

    @property
    def added(self) -> Floats:
        """The sum of the tokens that the user added."""
        tokens: Floats = (self.after - self.before > 0.5).astype(np.float32) @ self.view.semantic
        return tokens

    def errors(self, score: Score) -> Floats:
        """What `score` lacks on the patches that were corrected."""
        change, lack = self.after - self.before, self.after - score.at(self.view)
        errors: Floats = lack * ((np.abs(change) > 0.5) & (change * lack > 0))
        return errors


def overrules(lessons: Sequence[PatchLesson], objects: Floats) -> bool:
    """Whether the user rejects what the group took for its `objects`, and keeps another thing."""
    kept = sum(each.after @ each.view.semantic for each in lessons)
    rejected = sum((each.before - each.after).clip(0) @ each.view.semantic for each in lessons)
    like_kept, like_rejected = np.median(unit(np.array([kept, rejected])) @ objects.T, axis=1)
    return bool(like_kept < OVERRULED * like_rejected)
