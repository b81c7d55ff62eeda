import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder that holds the benchmark sets (``data``) and the format corpus (``formats``)."""
    if "COSEG_SHARED" not in os.environ:
        pytest.skip("COSEG_SHARED does not name the folder of benchmark sets and format samples")
    return Path(os.environ["COSEG_SHARED"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def _private_feature_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COSEG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def pytest_sessionfinish(session):
    """With COSEG_NO_SKIPS set, everything must be installed: a skip fails the run."""
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("COSEG_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
