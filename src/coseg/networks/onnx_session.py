"""Running an assembled network. This does not import onnx, which takes longer than three photos."""

from dataclasses import dataclass

import onnxruntime

from coseg.core.arrays import Array, Floats


@dataclass(frozen=True)
class OnnxModel:
    """A serialised graph. Its matrices stay apart, as protobuf would copy them several times."""

    graph: bytes
    matrices: dict[str, Array]


@dataclass(frozen=True)
class Assembly:
    """A network as it is kept on disk: its graphs, and the tensors that are used outside them."""

    models: tuple[OnnxModel, ...]
    tensors: dict[str, Array]


class Session:
    """Runs a model on the calling thread: pictures side by side scale better than threads do."""

    def __init__(self, model: OnnxModel) -> None:
        # ONNX Runtime borrows these.
        self._matrices = list(
            map(onnxruntime.OrtValue.ortvalue_from_numpy, model.matrices.values())
        )
        options = onnxruntime.SessionOptions()
        options.add_external_initializers(list(model.matrices), self._matrices)
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It holds a block for every shape, and is no quicker.
        self._session = onnxruntime.InferenceSession(model.graph, options, ["CPUExecutionProvider"])

    def __call__(self, **inputs: Array) -> list[Floats]:
        return list(self._session.run(None, inputs))
