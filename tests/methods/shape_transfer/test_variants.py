import numpy as np
import pytest
from scipy import sparse

from benchmarks.shape_transfer_variants import Diffusion


@pytest.mark.parametrize("alpha", [1, 3])
def test_the_benchmarks_diffusion_is_the_printed_equation(alpha):
    rng = np.random.default_rng(0)
    w = rng.random((30, 30)) * (1 - np.eye(30))
    w /= w.sum(axis=1, keepdims=True)
    y, z = rng.random((2, 30, 4), np.float32)
    g = np.diag(np.diag(w.T @ w))
    numerator = 0.3 * y + alpha * (w + w.T - w.T @ w + g) @ z
    expected = np.linalg.solve((alpha + 0.3) * np.eye(30) + g, numerator)
    found = Diffusion(alpha=alpha).label_system(sparse.csr_array(w)).sweep(y, z)
    np.testing.assert_allclose(found, expected, atol=1e-5)
