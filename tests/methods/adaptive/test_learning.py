import numpy as np
import pytest
from scipy.optimize import minimize

from coseg.methods.adaptive.learning import learn_weights, relative, sparse_least_squares


@pytest.mark.parametrize("seed", range(6))
def test_the_least_squares_step_is_exact(seed):
    rng = np.random.default_rng(seed)
    rows, targets, sparsity, ridge = rng.normal(0.2, 1, (30, 5)), rng.random(30), seed, seed % 2
    squared = ridge * (rows**2).sum(axis=0).mean()

    def cost(x):
        return ((rows @ x - targets) ** 2).sum() + sparsity * x.sum() + squared * x @ x

    best = minimize(cost, np.ones(5), bounds=[(0, None)] * 5, tol=1e-12).x
    np.testing.assert_allclose(
        sparse_least_squares(rows, targets, sparsity, ridge), best, atol=1e-4
    )


@pytest.mark.parametrize("ridge", [0, 10])
def test_the_telling_feature_wins_and_wrong_segments_lose(ridge):
    evidence = np.random.default_rng(0).normal(0, 0.02, (10, 10, 3))
    evidence[:8, :8] += (0.6, 0, -0.2)
    weights, confidences = learn_weights(evidence, evidence, sparsity=0.01, ridge=ridge)
    assert weights[0] > 0.9
    assert weights[2] == 0
    assert confidences[:8].min() > 0.9
    assert confidences[8:].max() < 0.1


def test_sparsity_drops_the_weaker_feature():
    evidence = np.broadcast_to([0.6, 0.1], (6, 6, 2))
    assert learn_weights(evidence, evidence, sparsity=0.01, ridge=1)[0][1] > 0.1
    assert learn_weights(evidence, evidence, sparsity=10, ridge=1)[0][1] == 0


@pytest.mark.parametrize("evidence", [np.ones((1, 1, 4)), np.zeros((3, 3, 4)), -np.ones((2, 2, 4))])
def test_without_evidence_all_is_equal(evidence):
    weights, confidences = learn_weights(evidence, evidence, sparsity=0.01, ridge=10)
    assert (weights == 0.25).all()
    assert (confidences == 1).all()


def test_the_printed_objective_prefers_a_constant_feature_and_margins_do_not():
    telling = np.random.default_rng(0).uniform(0.5, 0.9, (10, 10))
    alike = np.dstack([telling, np.full((10, 10), 0.9)])
    rivals = (0.1, 0.9)
    assert learn_weights(alike, alike, sparsity=0.01, ridge=0)[0][1] > 0.99
    assert learn_weights(alike, alike - rivals, sparsity=0.01, ridge=0)[0][1] == 0


def test_confidences_stay_graded_when_all_matches_are_poor():
    np.testing.assert_allclose(relative(np.array([-3.0, -2.0, -1.0])), [0, 0.5, 1])
