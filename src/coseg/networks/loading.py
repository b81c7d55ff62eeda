"""Each network is loaded once in a process, when it is first needed."""

import pkgutil
import threading
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import TypeVar

from huggingface_hub import constants

from coseg.core.version import fingerprint
from coseg.networks.dinov2.on_onnx import OnnxNetwork
from coseg.networks.dinov2.tokens import Dinov2
from coseg.networks.onnx_session import Assembly
from coseg.networks.sam2.predictor import Sam
from coseg.networks.weights import Checkpoint
from coseg.store.cache import Cache

Loaded = TypeVar("Loaded")

KEPT_BYTES = 500_000_000


def _once(load: Callable[[Checkpoint, str], Loaded]) -> Callable[[Checkpoint, str], Loaded]:
    cached, lock = cache(lambda checkpoint, device, _: load(checkpoint, device)), threading.Lock()

    @wraps(load)
    def load_once(checkpoint: Checkpoint, device: str) -> Loaded:
        with lock:
            return cached(checkpoint, device, checkpoint.home)

    return load_once


@_once
def load_dinov2(checkpoint: Checkpoint, device: str) -> Dinov2:
    """The backbone on ONNX Runtime for the CPU, or on PyTorch for a GPU."""
    if device == "cpu":
        assembly = assembled(checkpoint, "dinov2")
        return Dinov2(OnnxNetwork(assembly), assembly.tensors.__getitem__)
    from coseg.networks.dinov2.on_torch import TorchNetwork

    return Dinov2(TorchNetwork(checkpoint.locate(), device), checkpoint.open())


@_once
def load_sam(checkpoint: Checkpoint, device: str) -> Sam:
    """SAM on ONNX Runtime, with its encoder on PyTorch for a GPU."""
    if device == "cpu":
        return Sam(assembled(checkpoint, "sam2"))
    from coseg.networks.sam2.on_torch import TorchEncoder

    return Sam(assembled(checkpoint, "sam2"), TorchEncoder(checkpoint.locate(), device))


def assembled(checkpoint: Checkpoint, network: str) -> Assembly:
    """A network's ONNX graphs. They are kept, so later runs import neither onnx nor the hub."""

    def assemble() -> Assembly:
        weights = checkpoint.open()
        assembly: Assembly = pkgutil.resolve_name(f"{__package__}.{network}.graph:assemble")(
            weights
        )
        return assembly

    key = f"{fingerprint(Path(__file__).parent)} {checkpoint} {checkpoint.home}"
    return Cache(Path(constants.HF_ASSETS_CACHE, "coseg"), KEPT_BYTES).get(key, Assembly, assemble)
