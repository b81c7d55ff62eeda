from types import SimpleNamespace

import numpy as np
import pytest

from coseg.methods.consensus.affinity import unit
from coseg.methods.consensus.features import salience
from coseg.methods.consensus.regression import Labels, Regression
from coseg.methods.consensus.seeds import two_means_threshold


def views_of(classes, rng):
    """Photos whose patches are noisy copies of one axis for each class."""
    tokens = unit(np.eye(8)[classes] + rng.normal(0, 0.05, (*classes.shape, 8))).astype(np.float32)
    return [SimpleNamespace(inputs=each, semantic=each) for each in tokens]


@pytest.mark.parametrize("seed", range(5))
def test_the_threshold_leaves_the_least_variance(seed):
    values = np.random.default_rng(seed).gamma(2, size=60)

    def variance(threshold):
        return sum(
            side.var() * len(side)
            for side in (values[values < threshold], values[values >= threshold])
        )

    assert two_means_threshold(values) == min(np.sort(values)[1:], key=variance)


def test_what_reaches_the_frame_is_less_salient_than_what_does_not():
    classes = np.zeros((12, 12), int)
    classes[4:8, 2:5], classes[:4, 7:10] = 1, 2
    values = salience(np.eye(3, dtype=np.float32)[classes], np.zeros((2, 12, 12), np.float32))
    assert values[classes == 1].min() > 2 * values[classes != 1].max()


def test_a_photo_cannot_confirm_its_own_mistake():
    classes = np.tile(np.repeat([0, 1, 0], 20), (5, 1))
    classes[0, 40:] = 2
    views = views_of(classes, np.random.default_rng(0))
    labels = [Labels((each > 0).astype(np.float32)) for each in classes]

    regression = Regression(views, labels, 1e-4, map)
    joint, left_out = regression.solve(labels), regression.solve_without_each(labels)

    mistake, shared = views[0].inputs[40:], views[0].inputs[20:40]
    assert (mistake @ joint).mean() > 0.9
    assert (mistake @ left_out[0]).mean() < (mistake @ joint).mean()
    assert (shared @ left_out[0]).mean() > 0.9


def test_a_photo_that_disagrees_hardly_counts():
    classes = np.tile(np.repeat([0, 1], 30), (5, 1))
    classes[0, 30:] = 2
    views = views_of(classes, np.random.default_rng(0))
    labels = [Labels((each > 0).astype(np.float32)) for each in classes]
    joint = Regression(views, labels, 1e-3, map).solve(labels)
    assert joint[1] > 0.9
    assert abs(joint[2]) < 0.2
