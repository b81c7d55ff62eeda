from contextlib import ExitStack, closing

import pytest

import coseg
from coseg.methods.registry import METHODS
from coseg.review.session import Session
from coseg.workers import local_workers
from tests.review.colours import write_photo


@pytest.fixture(autouse=True)
def _colour_methods(monkeypatch):
    monkeypatch.setitem(METHODS, "colours", "tests.review.colours:Colours")
    monkeypatch.setitem(METHODS, "deaf", "tests.review.colours:Deaf")


@pytest.fixture
def photos(tmp_path):
    """Photos 0 to 4 are group a, and 5 and 6 group b."""
    for number, group in enumerate("aaaaabb"):
        write_photo(tmp_path / "photos" / group / f"{number}.png", number)
    return tmp_path / "photos"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(photos, out):
    return lambda **options: coseg.segment(
        photos, out=out, **{"method": "colours", "groups": True, **options}
    )


@pytest.fixture
def review(out):
    with ExitStack() as stack:
        workers = stack.enter_context(local_workers())
        yield lambda: stack.enter_context(closing(Session(out, workers)))


@pytest.fixture
def session(run, review):
    run()
    return review()
