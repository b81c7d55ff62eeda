import itertools
import time
from concurrent.futures import CancelledError, Future
from types import SimpleNamespace
from unittest.mock import Mock

import cv2
import pytest

from coseg.core.workers import PixelBudget, Workers, local_workers, thread_pool


def test_the_map_keeps_order_and_submits_only_a_little_ahead():
    numbers, threads = itertools.count(), cv2.getNumThreads()
    with local_workers() as workers:
        squares = workers.map(pow, numbers, itertools.repeat(2))
        assert list(itertools.islice(squares, 5)) == [0, 1, 4, 9, 16]
        workers.executor.shutdown()  # A task still under way would hold OpenCV to one thread.
    assert next(numbers) <= 5 + 3 * workers.count
    assert cv2.getNumThreads() == threads


def test_a_task_on_a_lost_executor_is_not_waited_for():
    never = SimpleNamespace(submit=lambda *_: Future())
    with pytest.raises(CancelledError):
        list(Workers(never, 1, watch=Mock(side_effect=[None, CancelledError])).map(abs, [1]))


def test_the_budget_is_kept_and_an_oversized_photo_goes_alone():
    budget, held, seen = PixelBudget(100), [], []

    def hold(pixels):
        with budget.holding((1, pixels)):
            held.append(pixels)
            time.sleep(0.002)
            seen.append(held.copy())
            held.remove(pixels)

    with thread_pool(8) as pool:
        list(Workers(pool, 8).map(hold, [40, 40, 500, 40, 70, 20] * 4))
    assert len(seen) == 24
    assert all(sum(each) <= 100 or each == [500] for each in seen)
