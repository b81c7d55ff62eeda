import os

import pytest

import coseg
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
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
        nanny = cluster.workers[0]
        first = nanny.pid

        def kill_after_one_photo(share):
            if share == 1 / 7:
                os.kill(first, 9)

        results = coseg.segment(
            photos,
            method="colours",
            model=model,
            scheduler=cluster.scheduler_address,
            progress=kill_after_one_photo,
        )
        assert nanny.pid != first
    assert [squares(each.mask) for each in results] == [(True, False)] * 7
    assert len(sent) == 1
