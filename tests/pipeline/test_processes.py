"""Real processes: runs that are stopped, and a Dask cluster on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from PIL import Image

import coseg
from coseg.pipeline import cluster

METHOD = coseg.Consensus(patches=150)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def masks(out):
    return {file.relative_to(out): file.read_bytes() for file in out.glob("masks/**/*.png")}


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([sys.executable, "-m", *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def heeding_interrupts():
    """A shell's background jobs ignore Ctrl-C, and so would their children."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@pytest.fixture(scope="module")
def many(cups, tmp_path_factory):
    """Six groups of six photos, and the masks of an undisturbed run."""
    folder = tmp_path_factory.mktemp("many")
    for group in range(6):
        (folder / "photos" / str(group)).mkdir(parents=True)
        for photo in (cups / "photos").iterdir():
            cropped = np.asarray(Image.open(photo))[group:]
            Image.fromarray(cropped).save(folder / "photos" / str(group) / f"{photo.stem}.jpg")
    coseg.segment(folder / "photos", out=folder / "out", groups=True, method=METHOD)
    return folder / "photos", masks(folder / "out")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize(("stop", "after"), [("SIGINT", ".coseg"), ("SIGKILL", "masks")])
def test_a_stopped_run_leaves_whole_files_and_carries_on(many, tmp_path, out, stop, after):
    photos, expected = many
    command = ("coseg", "run", photos, "--groups", "--set", "patches=150", "-o", out)
    environment = os.environ | {"COSEG_CACHE": str(tmp_path / "cache")}
    with heeding_interrupts(), running(*command, env=environment, stderr=subprocess.PIPE) as run:
        wait_until((out / after).exists)
        run.send_signal(getattr(signal, stop))
        assert b"Traceback" not in run.stderr.read()
        assert run.wait() == {"SIGINT": 130, "SIGKILL": -9}[stop]
    assert masks(out).items() < expected.items()

    with running(*command, env=environment) as run:
        assert run.wait() == 0
    assert masks(out) == expected
    assert not list(out.rglob("*.tmp"))


@pytest.fixture(scope="module")
def dask_cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed", reason="needs the [cluster] extra")
    folder = tmp_path_factory.mktemp("dask")
    file, local = folder / "scheduler.json", ("--host", "127.0.0.1", "--no-dashboard")
    local += ("--dashboard-address", "127.0.0.1:0", "--scheduler-file", file)
    environment = os.environ | {"COSEG_CACHE": str(folder / "cache")}
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setattr(cluster, "PATIENCE_SECONDS", 60)
        scheduler = stack.enter_context(running("dask", "scheduler", "--port", 0, *local))
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        worker = ("dask", "worker", "--nthreads", 1, "--no-nanny", *local)
        workers = [stack.enter_context(running(*worker, env=environment)) for _ in range(2)]
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers, scheduler


def test_a_worker_that_cannot_see_the_photos_is_named(dask_cluster, tmp_path):
    with (
        pytest.raises(coseg.CosegError, match=r"worker tcp.* cannot see .*elsewhere"),
        cluster.cluster_workers(dask_cluster[0], tmp_path / "elsewhere"),
    ):
        pass


def test_a_worker_with_other_code_is_named(dask_cluster, monkeypatch):
    monkeypatch.setattr(cluster, "SOURCE_VERSION", f"{coseg.__version__}+other")
    with (
        pytest.raises(coseg.CosegError, match=r"worker tcp.* has coseg .*\+other"),
        cluster.cluster_workers(dask_cluster[0], None),
    ):
        pass


def test_a_cluster_gives_the_local_masks_though_a_worker_dies(dask_cluster, many, out):
    (address, workers, _), (photos, expected) = dask_cluster, many

    def kill_midway(share):
        if share > 0.2:
            workers[0].kill()

    coseg.segment(
        photos, out=out, groups=True, method=METHOD, scheduler=address, progress=kill_midway
    )
    assert workers[0].wait(120) != 0
    assert masks(out) == expected


def test_a_scheduler_that_dies_is_an_error(dask_cluster, many, out, monkeypatch):
    """This ends the cluster, so it is the last test to use it."""
    address, _, scheduler = dask_cluster
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 10)  # To connect, and then to give up.
    with pytest.raises(coseg.CosegError, match="has stopped or restarted"):
        coseg.segment(
            many[0], out=out, method=METHOD, scheduler=address, progress=lambda _: scheduler.kill()
        )


def test_an_unreachable_scheduler_is_an_error(command, photos, out, monkeypatch):
    pytest.importorskip("distributed", reason="needs the [cluster] extra")
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        status, _, message = command("run", photos, "-o", out, "--scheduler", address)
    assert (status, out.exists()) == (2, False)
    assert f"No Dask scheduler answers at {address}" in message
