"""Turning calls from many threads into batches."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from coseg.core.arrays import Array

Output = TypeVar("Output")


class Batcher(Generic[Output]):
    """Runs `function` on one batch at a time. Calls that arrive meanwhile form the next batch.

    A batch holds up to `limit` arrays of one shape. Nothing waits for a batch to fill.
    """

    def __init__(self, function: Callable[[list[Array]], Sequence[Output]], limit: int) -> None:
        self._function, self._limit = function, limit
        self._waiting: dict[Future[Output], Array] = {}
        self._turn = threading.Lock()

    def __call__(self, array: Array) -> Output:
        future: Future[Output] = Future()
        self._waiting[future] = array
        with self._turn:
            while not future.done():
                self._run(array.shape)
        return future.result()

    def _run(self, shape: tuple[int, ...]) -> None:
        alike = [future for future, array in self._waiting.copy().items() if array.shape == shape]
        batch = alike[: self._limit]
        try:
            outputs = self._function([self._waiting.pop(future) for future in batch])
        except Exception as error:
            for future in batch:
                future.set_exception(error)
        else:
            for future, output in zip(batch, outputs, strict=True):
                future.set_result(output)
