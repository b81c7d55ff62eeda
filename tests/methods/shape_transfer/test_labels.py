import numpy as np
import pytest
from scipy import sparse

from coseg.methods.shape_transfer.labels import LabelSystem
from coseg.methods.shape_transfer.patches import Patches
from coseg.methods.shape_transfer.transfer import JointTransfer, mix_labels, stretch


def graph(patches, seed=0):
    """Convex rows of uneven length, some of which lean on one hub."""
    rng = np.random.default_rng(seed)
    weights = rng.random((patches, patches)) * (rng.random((patches, patches)) < 6 / patches)
    weights[:, 0] += rng.random(patches) ** 8
    return sparse.csr_array(weights / weights.sum(axis=1, keepdims=True))


def direct(weights, labels, alpha, lambda_):
    identity = np.eye(weights.shape[0])
    residual = identity - weights.toarray()
    return np.linalg.solve(alpha * residual.T @ residual + lambda_ * identity, lambda_ * labels)


@pytest.mark.parametrize("tolerance", [0.02, 1e-5])
@pytest.mark.parametrize(("alpha", "lambda_"), [(0, 0.3), (0.1, 0.3), (1, 0.3), (10, 0.1)])
def test_conjugate_gradients_come_within_the_tolerance_of_a_direct_solve(alpha, lambda_, tolerance):
    weights, labels = graph(200), np.random.default_rng(1).random((200, 33)) < 0.3
    found = LabelSystem.of(weights, alpha, lambda_).solve(labels, labels, tolerance)
    assert np.sqrt(np.mean((found - direct(weights, labels, alpha, lambda_)) ** 2)) < tolerance


@pytest.mark.parametrize("value", [False, True])
def test_constant_labels_stay(value):
    labels = np.full((50, 3), value)
    np.testing.assert_allclose(LabelSystem.of(graph(50), 1, 0.3).solve(labels, labels), labels)


def test_each_photo_gets_its_rows_of_the_joint_solution_in_every_round():
    rng, patches, weights = np.random.default_rng(0), Patches(9, 5), graph(24 + 15)
    transfer = JointTransfer(LabelSystem.of(weights, 1, 0.3), patches, map)
    for _ in range(2):
        masks = [rng.random(size) < 0.5 for size in [(20, 30), (21, 11)]]
        expected = direct(weights, np.concatenate([patches.of(mask) for mask in masks]), 1, 0.3)
        for found, part in zip(transfer(masks), np.split(expected, [24]), strict=True):
            assert np.sqrt(np.mean((found - part) ** 2)) < 0.02


def test_mixing_labels_is_a_matrix_product():
    rows, labels = graph(60)[:20], np.random.default_rng(0).random((60, 25)) < 0.5
    np.testing.assert_allclose(mix_labels(rows, labels), rows.toarray() @ labels, atol=1e-6)


@pytest.mark.parametrize(
    ("soft", "expected"),
    [([-0.1, 0.1, 0.7], [0, 0.25, 1]), ([0.4, 0.4], [0.4, 0.4]), ([-0.01, 0.02], [0, 0.02])],
)
def test_labels_are_stretched_unless_they_barely_differ(soft, expected):
    np.testing.assert_allclose(stretch(np.array(soft)), expected, atol=1e-6)
