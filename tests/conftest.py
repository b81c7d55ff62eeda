import os
import sys
from pathlib import Path

import pytest
from PIL import Image

from coseg.cli import main
from coseg.cli.terminal import console
from coseg.evaluation.demo import demo_group
from coseg.methods.registry import METHODS
from tests.colours import write_photo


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


@pytest.fixture(autouse=True)
def _colour_methods(monkeypatch):
    monkeypatch.setitem(METHODS, "colours", "tests.colours:Colours")
    monkeypatch.setitem(METHODS, "deaf", "tests.colours:Deaf")


@pytest.fixture
def photos(tmp_path):
    """Photos 0 to 4 are group a, and 5 and 6 group b."""
    for number, group in enumerate("aaaaabb"):
        write_photo(tmp_path / "photos" / group / f"{number}.png", number)
    return tmp_path / "photos"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="session")
def cups(tmp_path_factory):
    """The demo's group, in the subfolders ``photos`` and ``truth``."""
    folder = tmp_path_factory.mktemp("cups")
    for name, *images in demo_group():
        for subfolder, image in zip(("photos", "truth"), images, strict=True):
            (folder / subfolder).mkdir(exist_ok=True)
            Image.fromarray(image).save(folder / subfolder / f"{name}.png", compress_level=1)
    return folder


@pytest.fixture
def command(monkeypatch, capsys):
    """Run the command line in this process: its exit status, standard output and standard error."""

    def run(*arguments):
        console.cache_clear()
        monkeypatch.setattr(sys, "argv", ["coseg", *map(str, arguments)])
        with pytest.raises(SystemExit) as leaving:
            main()
        return leaving.value.code, *capsys.readouterr()

    return run


def pytest_sessionfinish(session):
    """With COSEG_NO_SKIPS set, everything must be installed: a skip fails the run."""
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("COSEG_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
