import shutil
import socket

import huggingface_hub
import pytest

from coseg import Consensus, CosegError
from coseg.backbone import devices
from coseg.backbone.weights import CONFIG, DINOV2, TENSORS

SMALL = DINOV2["small"]


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    """An empty place for the weights, and where they really are."""
    cached = SMALL.locate()
    monkeypatch.setenv("COSEG_WEIGHTS", str(tmp_path))
    return tmp_path / "dinov2-with-registers-small", cached


def test_cached_weights_need_no_network(monkeypatch):
    folder = SMALL.locate()
    monkeypatch.setattr(socket, "socket", None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    assert SMALL.locate() == folder


def test_download_fills_the_users_folder(own_folder, monkeypatch, command):
    folder, cached = own_folder

    def copy(repository, name, revision, local_dir):
        assert (repository, revision) == (SMALL.repository, SMALL.revision)
        local_dir.mkdir(exist_ok=True)
        return shutil.copy(cached / name, local_dir)

    with pytest.raises(CosegError, match=r"COSEG_WEIGHTS is set.*coseg download"):
        SMALL.locate()
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", copy)
    assert command("download")[0] == 0
    assert SMALL.locate() == folder


def test_the_users_folder_may_be_that_of_one_model(monkeypatch):
    monkeypatch.setenv("COSEG_WEIGHTS", str(folder := SMALL.locate()))
    assert SMALL.locate() == folder
    with pytest.raises(CosegError, match="registers-base lacks"):
        DINOV2["base"].locate()


def test_without_a_network_the_message_gives_the_way(monkeypatch, command, photos, out):
    def refuse(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.delenv("COSEG_WEIGHTS", raising=False)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    status, _, message = command("run", photos, "-o", out)
    assert (status, out.exists()) == (2, False)
    assert all(words in message for words in ("no route", "coseg download", "COSEG_WEIGHTS"))


def test_weights_that_are_cut_short_are_named(own_folder):
    folder, cached = own_folder
    folder.mkdir()
    shutil.copy(cached / CONFIG, folder)
    with (cached / TENSORS).open("rb") as whole:
        (folder / TENSORS).write_bytes(whole.read(100_000))
    with pytest.raises(CosegError, match="is damaged"):
        Consensus().prepare()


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
