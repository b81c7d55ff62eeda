"""The alternation, what corrections teach it, and presence."""

import numpy as np
import pytest

import coseg
from coseg.methods.base import Lesson
from coseg.methods.consensus.group import Group
from coseg.methods.consensus.model import ConsensusModel
from coseg.methods.consensus.presence import agreement, confidence, typical_agreement
from coseg.methods.consensus.regression import prototypes
from tests.methods.consensus.boards import BELOW, LEFT, RIGHT, board, labels_of, pixels, view_of

ONE, TWO = board((1, LEFT)), board((1, LEFT), (2, RIGHT))


def chosen(view, scores):
    return scores.reshape(view.grid) > 0.5


def test_rounds_restore_what_one_photo_lost_and_drop_what_it_alone_took():
    boards = [board((1, LEFT), (3, BELOW)), *[ONE] * 4]
    views = [view_of(each, seed=seed) for seed, each in enumerate(boards)]
    labels = [labels_of(board((3, BELOW))), *map(labels_of, boards[1:])]

    group = Group(views, labels, 1e-3, map)
    coefficients = group.alternate(3)

    assert np.array_equal(chosen(views[0], group.labels[0].shares), ONE > 0)
    assert np.array_equal(chosen(views[0], views[0].scores(coefficients)), ONE > 0)


@pytest.mark.parametrize(("before", "after"), [(TWO, ONE), (ONE, TWO)])
def test_a_lesson_changes_that_thing_in_every_photo_and_no_photo_without_it(before, after):
    views = [view_of(TWO, seed=seed) for seed in range(5)]
    group = Group(views, [labels_of(before)] * 5, 1e-3, map)
    model = ConsensusModel(group.alternate(2), views[0].scaling, prototypes(views, group.labels), 1)
    assert np.array_equal(chosen(views[4], model.score.at(views[4])), before > 0)

    lesson = Lesson(
        views[0].features, view_of(TWO[:, ::-1]).features, pixels(before > 0), pixels(after > 0)
    )
    score = coseg.Consensus().teach(model, [], [lesson], map).score

    assert all(np.array_equal(chosen(view, score.at(view)), after > 0) for view in views)
    assert np.array_equal(score.at(view_of(ONE)), model.score.at(view_of(ONE)))


def test_a_photo_agrees_if_it_shows_the_groups_thing_anywhere():
    objects = prototypes([view_of(ONE, seed=seed) for seed in range(4)], [labels_of(ONE)] * 4)
    same, other = board((1, BELOW)), board((2, BELOW))
    assert agreement(view_of(same), labels_of(same).shares, objects) > 0.95
    assert agreement(view_of(other), labels_of(other).shares, objects) < 0.1
    assert typical_agreement([0.2, 0.6, 0.7]) == 0.6


def test_a_doubtful_region_and_a_part_that_does_not_recur_each_lower_the_confidence():
    objects = prototypes([view_of(ONE)], [labels_of(ONE)])
    one, two = labels_of(ONE).shares, labels_of(TWO).shares

    def of(scores, shares):
        return confidence(view_of(TWO), scores, shares, objects, 0.8)

    assert of(one, one) > 0.9
    assert max(of((one + two) / 2, one), of(two, two)) < 0.7
