"""Masks of the object that a group of photos shares, with no prompt and no training."""

import os

import lazy_loader

__version__ = "0.3.0"

# ONNX Runtime reports its use to Microsoft, unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# The names in __init__.pyi load on first use, so that `coseg --help` is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
