from numba.core.caching import CacheImpl

from coseg.vision.kernel import kernel


def test_a_kernel_runs_where_it_cannot_be_cached(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])
    assert kernel(lambda value: value + 1)(1) == 2
