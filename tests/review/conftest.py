import shutil
from contextlib import ExitStack, closing

import pytest

import coseg
from coseg.core.workers import local_workers
from coseg.review.session import Session

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=FLAGS)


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
