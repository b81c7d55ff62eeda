import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from coseg.networks.batching import Batcher


def test_calls_that_wait_share_batches_of_one_shape():
    sizes, release = [], threading.Event()

    def double(batch):
        release.wait()
        sizes.append(len(batch))
        return 2 * np.stack(batch)

    batcher, arrays = Batcher(double, 4), [np.full(1 + k % 2, k) for k in range(12)]
    with ThreadPoolExecutor(12) as pool:
        outputs = pool.map(batcher, arrays)
        while len(batcher._waiting) < 8:
            release.wait(0.001)
        release.set()
        assert [list(each) for each in outputs] == [list(2 * each) for each in arrays]
    assert (sum(sizes), max(sizes)) == (12, 4)


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        Batcher(lambda _: 1 / 0, 4)(np.zeros(1))
