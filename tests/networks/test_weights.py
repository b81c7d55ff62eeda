import os
import shutil
import socket
import subprocess
import sys
from unittest.mock import Mock

import huggingface_hub
import pytest
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from coseg import Consensus, CosegError
from coseg.networks import devices
from coseg.networks.weights import CONFIG, DINOV2, TENSORS

SMALL = DINOV2["small"]


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    """An empty place for the weights, and where they really are."""
    cached = SMALL.locate()
    monkeypatch.setenv("COSEG_WEIGHTS", str(tmp_path))
    return tmp_path / "dinov2-with-registers-small", cached


@pytest.fixture
def busy_hub(own_folder, monkeypatch):
    """A hub whose first answer is an error, which a download would outlast by trying again."""
    busy = HfHubHTTPError("503", response=Mock(headers={}))
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", Mock(side_effect=busy))


def test_cached_weights_need_no_network(monkeypatch):
    folder = SMALL.locate()
    monkeypatch.setattr(socket, "socket", None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    assert SMALL.locate() == folder


def test_download_fills_the_users_folder(own_folder, busy_hub, monkeypatch, command):
    folder, cached = own_folder

    def copy(repository, name, revision, local_dir):
        assert (repository, revision) == (SMALL.repository, SMALL.revision)
        local_dir.mkdir(exist_ok=True)
        return shutil.copy(cached / name, local_dir)

    with pytest.raises(CosegError, match=r"COSEG_WEIGHTS is set.*coseg download"):
        SMALL.locate()
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", copy)
    assert command("download", "--quality", "fast")[0] == 0
    assert SMALL.locate() == folder


def test_the_users_folder_may_be_that_of_one_model(monkeypatch):
    monkeypatch.setenv("COSEG_WEIGHTS", str(folder := SMALL.locate()))
    assert SMALL.locate() == folder
    with pytest.raises(CosegError, match="registers-base lacks"):
        DINOV2["base"].locate()


def test_offline_mode_is_named_before_anything_is_written(monkeypatch, command, photos, out):
    monkeypatch.delenv("COSEG_WEIGHTS", raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(photos.parent / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    status, _, message = command("run", photos, "-o", out)
    assert (status, out.exists()) == (2, False)
    assert all(words in message for words in ("HF_HUB_OFFLINE", "coseg download", "COSEG_WEIGHTS"))


def test_without_a_network_the_first_attempt_is_the_last(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        settings = {"HF_ENDPOINT": endpoint, "HF_HUB_OFFLINE": "0", "no_proxy": "*"}
        done = subprocess.run(
            [sys.executable, "-m", "coseg", "download"],
            env=os.environ | settings | {"COSEG_WEIGHTS": str(tmp_path)},
            capture_output=True,
            text=True,
        )
    [message] = done.stderr.splitlines()  # The hub's client announces each retry.
    assert (done.returncode, "Check the connection" in message) == (2, True)


def test_a_failed_download_gives_the_cause_that_the_hub_wraps(busy_hub, monkeypatch):
    def refuse(*_, **__):
        raise LocalEntryNotFoundError("An error happened") from ConnectionError("no route")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(CosegError, match=r"small: no route\. Check the connection"):
        SMALL.download()


def test_a_folder_that_cannot_be_written_is_not_blamed_on_the_network(
    busy_hub, tmp_path, monkeypatch
):
    (tmp_path / "file").touch()
    monkeypatch.setenv("COSEG_WEIGHTS", str(tmp_path / "file"))
    with pytest.raises(CosegError, match="to a writable folder"):
        SMALL.download()


def test_download_fetches_the_backbone_that_is_set(monkeypatch, command):
    folder = SMALL.locate()
    monkeypatch.setattr(type(SMALL), "download", lambda _: folder)
    assert "registers-base is ready" in command("download", "--set", "backbone=base")[2]


def test_loading_for_a_gpu_prints_nothing(capfd):
    pytest.importorskip("transformers", reason="needs the [torch] extra")
    from coseg.networks.dinov2.on_torch import TorchNetwork

    folder = SMALL.locate()
    capfd.readouterr()
    TorchNetwork(folder, "cpu")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("rest", [0, SMALL.size - 100_000], ids=["cut short", "right size"])
def test_damaged_weights_are_named(own_folder, command, rest):
    folder, cached = own_folder
    folder.mkdir()
    shutil.copy(cached / CONFIG, folder)
    with (cached / TENSORS).open("rb") as whole:
        (folder / TENSORS).write_bytes(whole.read(100_000) + bytes(rest))
    with pytest.raises(CosegError, match="is damaged"):
        Consensus().prepare()
    assert "is damaged" in command("download")[2]


@pytest.mark.parametrize(
    ("has_torch", "has_gpu", "auto", "refusal"),
    [
        (False, False, "cpu", r"\[torch\]"),
        (True, False, "cpu", "no cuda"),
        (True, True, "cuda", ""),
    ],
)
def test_the_choice_of_device(monkeypatch, has_torch, has_gpu, auto, refusal):
    monkeypatch.setattr(devices, "has_torch", lambda: has_torch)
    monkeypatch.setattr(devices, "_is_available", lambda _: has_gpu)
    monkeypatch.setattr(devices.shutil, "which", lambda name: name)
    monkeypatch.setattr(devices.platform, "machine", lambda: "x86_64")
    resolve = devices.resolve_device.__wrapped__
    assert resolve("auto") == auto
    if refusal:
        with pytest.raises(CosegError, match=refusal):
            resolve("cuda")
