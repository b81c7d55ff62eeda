"""Choosing where a network runs."""

import platform
import shutil
import sys
from functools import cache
from importlib.util import find_spec

from coseg.core.errors import CosegError
from coseg.core.options import Device


def has_torch() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def require_torch(purpose: str) -> None:
    if not has_torch():
        raise CosegError(
            f'{purpose} needs the [torch] extra. In the coseg folder: pip install ".[torch]"'
        )


@cache
def resolve_device(device: Device) -> str:
    """``"cpu"``, ``"cuda"`` or ``"mps"``. A GPU that is asked for and missing is an error."""
    if device == "cpu":
        return device
    if device == "auto":
        # Importing PyTorch takes seconds, so look for signs of a GPU first.
        is_apple_silicon = sys.platform == "darwin" and platform.machine() == "arm64"
        gpu = "mps" if is_apple_silicon else "cuda" if shutil.which("nvidia-smi") else None
        return gpu if gpu and has_torch() and _is_available(gpu) else "cpu"
    require_torch(f"The device {device}")
    if not _is_available(device):
        raise CosegError(
            f"PyTorch finds no {device} device. Check the driver and that PyTorch was built for "
            "it, or use the device cpu."
        )
    return device


def _is_available(gpu: str) -> bool:
    import torch

    return torch.cuda.is_available() if gpu == "cuda" else torch.backends.mps.is_available()
