import os
import time

import pytest

import coseg
from coseg.pipeline import cluster
from tests.colours import BLUE, Channels, squares

distributed = pytest.importorskip("distributed", reason="needs the [cluster] extra")


def test_a_model_is_sent_once_and_outlives_every_worker(photos, tmp_path, monkeypatch):
    model = tmp_path / "red.npz"
    coseg.segment(photos, method="colours", exclude=[(0, *BLUE)], save_model=model)
    sent, submit = [], distributed.Client.submit

    def recording(client, *arguments, **options):
        sent.extend(each for each in arguments if isinstance(each, Channels))
        return submit(client, *arguments, **options)

    monkeypatch.setattr(distributed.Client, "submit", recording)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as running:
        nanny = running.workers[0]
        first = nanny.pid

        def kill_after_one_photo(share):
            if share == 1 / 7:
                os.kill(first, 9)

        results = coseg.segment(
            photos,
            method="colours",
            model=model,
            scheduler=running.scheduler_address,
            progress=kill_after_one_photo,
        )
        assert nanny.pid != first
    assert [squares(each.mask) for each in results] == [(True, False)] * 7
    assert len(sent) == 1


@pytest.fixture
def threads(monkeypatch):
    monkeypatch.setattr(cluster, "WATCH_SECONDS", 0)
    local = {"processes": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as running:
        yield running


def test_a_run_ends_when_all_workers_are_gone(threads, monkeypatch):
    monkeypatch.setattr(cluster, "RETURN_SECONDS", 0)
    with cluster.cluster_workers(threads.scheduler_address, None) as workers:
        threads.scale(0)
        while workers.client.nthreads():
            time.sleep(0.01)
        with pytest.raises(coseg.CosegError, match=r"All workers .* are gone"):
            list(workers.map(abs, [1]))


def test_a_worker_that_joins_late_is_checked(threads, photos, tmp_path):
    def run():
        with cluster.cluster_workers(threads.scheduler_address, photos) as workers:
            photos.rename(tmp_path / "unmounted")
            threads.scale(2)
            workers.client.wait_for_workers(2)

    with pytest.raises(coseg.CosegError, match="cannot see"):
        run()
