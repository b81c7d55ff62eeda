from contextlib import ExitStack, closing

import pytest

import coseg
from coseg.core.workers import local_workers
from coseg.review.session import Session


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
