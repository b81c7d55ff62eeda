"""Work on many photos at once, in order and with a bound on what is in flight."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import cv2
from threadpoolctl import threadpool_limits

Output = TypeVar("Output")

WAKE_SECONDS = 0.2
"""The longest single wait. On Windows, Ctrl-C ends no wait, and is only seen after it."""


@dataclass
class Workers:
    """An executor, how many tasks it runs at once, and a `watch` that raises if it is unfit."""

    executor: Executor
    count: int
    is_local: bool = False
    stopped: bool = False
    watch: Callable[[], None] = lambda: None

    def map(
        self, function: Callable[..., Output], /, *arguments: Iterable[Any]
    ) -> Iterator[Output]:
        """Like the built-in `map`. Unlike `Executor.map`, it submits only a little ahead."""
        pending: deque[Future[Output]] = deque()
        try:
            for each in zip(*arguments, strict=False):
                if self.stopped:
                    raise CancelledError
                pending.append(self.executor.submit(_task, function, *each))
                if len(pending) > 3 * self.count:
                    yield self._result(pending.popleft())
            while pending:
                yield self._result(pending.popleft())
        finally:
            for future in pending:
                future.cancel()

    def _result(self, future: Future[Output]) -> Output:
        while not future.done():
            self.watch()
            with suppress(TimeoutError):
                future.exception(WAKE_SECONDS)
        return future.result()


class PixelBudget:
    """Bounds the pixels that threads hold decoded at once. A larger photo goes through alone."""

    def __init__(self, pixels: int) -> None:
        self._limit, self._held, self._changed = pixels, 0, threading.Condition()

    @contextmanager
    def holding(self, size: tuple[int, int]) -> Iterator[None]:
        pixels = min(size[0] * size[1], self._limit)
        with self._changed:
            self._changed.wait_for(lambda: self._held + pixels <= self._limit)
            self._held += pixels
        try:
            yield
        finally:
            with self._changed:
                self._held -= pixels
                self._changed.notify_all()


full_size_photos = PixelBudget(250_000_000)


def usable_cores() -> int:
    """The cores that this process may run on."""
    # OpenCV counts both the affinity mask and a container's CPU quota.
    return max(1, min(cv2.getNumberOfCPUs(), os.cpu_count() or 1))


@contextmanager
def thread_pool(count: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its queue on leaving, so that an error or Ctrl-C is not kept waiting."""
    pool = ThreadPoolExecutor(count, thread_name_prefix="coseg")
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _SingleThreaded:
    """While anyone is inside, BLAS and OpenCV start no threads of their own.

    Those would fight ours, and their sums would depend on the number of cores.
    """

    def __init__(self) -> None:
        self._lock, self._inside, self._undo = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            self._inside += 1
            if self._inside == 1:
                self._undo.callback(cv2.setNumThreads, cv2.getNumThreads())
                self._undo.enter_context(threadpool_limits(1, user_api="blas"))
                cv2.setNumThreads(1)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if self._inside == 0:
                self._undo.close()


single_threaded = _SingleThreaded()


def _task(function: Callable[..., Output], *arguments: Any) -> Output:
    with single_threaded:
        return function(*arguments)


@contextmanager
def local_workers() -> Iterator[Workers]:
    """A thread for each core."""
    with single_threaded, thread_pool(usable_cores()) as pool:
        yield Workers(pool, usable_cores(), is_local=True)
