import os
import subprocess
import sys

from numba.core.caching import CacheImpl

from coseg.vision.kernel import kernel


def test_a_kernel_runs_where_it_cannot_be_cached(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    assert kernel(lambda value: value + 1)(1) == 2


def test_kernels_run_as_plain_python_without_the_compiler():
    script = """
import numpy as np, coseg.refine.matte
from coseg.vision.graphcut import contrast_links, cut
assert cut(np.float32([[9, -0.1, 9]]), contrast_links(np.zeros((1, 3, 3), np.uint8)), 1).all()
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
