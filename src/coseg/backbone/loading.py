"""Each network is loaded once in a process, when it is first needed."""

import threading
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from safetensors import SafetensorError, safe_open

from coseg.arrays import Floats
from coseg.backbone.dinov2 import Dinov2
from coseg.backbone.weights import TENSORS, Checkpoint
from coseg.errors import CosegError

if TYPE_CHECKING:
    from coseg.backbone.sam import Sam

Loaded = TypeVar("Loaded")


def _once(load: Callable[[Checkpoint, str], Loaded]) -> Callable[[Checkpoint, str], Loaded]:
    cached, lock = cache(load), threading.Lock()

    @wraps(load)
    def load_once(checkpoint: Checkpoint, device: str) -> Loaded:
        with lock:
            return cached(checkpoint, device)

    return load_once


@_once
def load_dinov2(checkpoint: Checkpoint, device: str) -> Dinov2:
    """The backbone on ONNX Runtime for the CPU, or on PyTorch for a GPU."""
    folder = checkpoint.locate()
    weights = open_weights(folder)
    if device == "cpu":
        from coseg.backbone.onnx_network import OnnxNetwork

        return Dinov2(OnnxNetwork(weights), weights)
    from coseg.backbone.torch_network import TorchNetwork

    return Dinov2(TorchNetwork(folder, device), weights)


@_once
def load_sam(checkpoint: Checkpoint, device: str) -> "Sam":
    from coseg.backbone.sam import Sam

    return Sam(checkpoint.locate(), device)


def open_weights(folder: Path) -> Callable[[str], Floats]:
    """A function that reads a tensor by its name. A file that is cut short is refused."""
    file = (folder / TENSORS).resolve()  # In the hub's cache it is a link, which would come back.
    try:
        read: Callable[[str], Floats] = safe_open(file, "numpy").get_tensor
    except (SafetensorError, OSError) as error:
        raise CosegError(
            f"{file} is damaged ({error}). Delete it, then run `coseg download`."
        ) from error
    return read
