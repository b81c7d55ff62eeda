"""Masks of the object that a group of photos shares, with no prompt and no training."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# ONNX Runtime reports its use to Microsoft, unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from coseg.errors import CosegError as CosegError
    from coseg.evaluation import Evaluation as Evaluation
    from coseg.evaluation import evaluate as evaluate
    from coseg.exports import export as export
    from coseg.methods.adaptive import Adaptive as Adaptive
    from coseg.methods.consensus import Consensus as Consensus
    from coseg.methods.shape_transfer import ShapeTransfer as ShapeTransfer
    from coseg.pipeline.api import segment as segment
    from coseg.results import Result as Result
    from coseg.results import Results as Results

# Names load on first use, so that `import coseg` and `coseg --help` are instant.
_HOMES = {
    "Adaptive": "methods.adaptive",
    "Consensus": "methods.consensus",
    "CosegError": "errors",
    "Evaluation": "evaluation",
    "Result": "results",
    "Results": "results",
    "ShapeTransfer": "methods.shape_transfer",
    "evaluate": "evaluation",
    "export": "exports",
    "segment": "pipeline.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'coseg' has no attribute {name!r}")
    return getattr(import_module(f"coseg.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
