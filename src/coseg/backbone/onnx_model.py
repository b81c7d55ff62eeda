"""Building an ONNX model node by node, and running it. Every run pays for this at its start."""

from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any, NamedTuple

import numpy as np
import onnxruntime

from coseg.arrays import Array, Floats


def _load_schema() -> Any:
    """onnx's messages alone. The package imports ml_dtypes, which is slower than three photos."""
    package: Any = find_spec("onnx")
    spec: Any = PathFinder.find_spec("onnx_ml_pb2", package.submodule_search_locations)
    schema = module_from_spec(spec)
    spec.loader.exec_module(schema)
    return schema


_onnx = _load_schema()
_CONTRIBUTED = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}
_TYPES = {"float32": "FLOAT", "int8": "INT8", "int64": "INT64"}


class Model(NamedTuple):
    """A serialised model. Its matrices stay apart, as protobuf would copy them several times."""

    graph: bytes
    matrices: dict[str, Array]


class Graph:
    def __init__(self) -> None:
        self._graph = _onnx.GraphProto(name="coseg")
        self._matrices: dict[str, Array] = {}

    def add(self, operator: str, *inputs: str | Array, **attributes: float) -> str:
        """Append a node, and name its output. Further outputs are ``NAME.1``, ``NAME.2``..."""
        name = f"{operator}{len(self._graph.node)}"
        node = self._graph.node.add(
            op_type=operator,
            domain="com.microsoft" if operator in _CONTRIBUTED else "",
            input=[each if isinstance(each, str) else self._constant(each) for each in inputs],
            output=[
                name,
                *(f"{name}.{k}" for k in range(1, int(attributes.get("num_outputs", 1)))),
            ],
        )
        for key, value in attributes.items():
            if isinstance(value, int):
                node.attribute.add(name=key, type="INT", i=value)
            else:
                node.attribute.add(name=key, type="FLOAT", f=value)
        return name

    def model(self, inputs: list[str], outputs: list[str]) -> Model:
        """The finished model, whose inputs and outputs are floats of any shape."""
        floats = {"tensor_type": {"elem_type": _onnx.TensorProto.FLOAT}}
        for ends, names in ((self._graph.input, inputs), (self._graph.output, outputs)):
            ends.extend(_onnx.ValueInfoProto(name=name, type=floats) for name in names)
        operators = [{"domain": "", "version": 18}, {"domain": "com.microsoft", "version": 1}]
        model = _onnx.ModelProto(graph=self._graph, opset_import=operators, ir_version=9)
        return Model(model.SerializeToString(), self._matrices)

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._graph.initializer)}"
        kind = getattr(_onnx.TensorProto, _TYPES[array.dtype.name])
        tensor = self._graph.initializer.add(name=name, dims=array.shape, data_type=kind)
        if array.ndim == 2:
            tensor.data_location = tensor.EXTERNAL
            tensor.external_data.add(key="location", value=name)
            self._matrices[name] = np.ascontiguousarray(array)
        else:
            tensor.raw_data = array.tobytes()
        return name


class Session:
    """Runs a model on the calling thread."""

    def __init__(self, model: Model) -> None:
        # ONNX Runtime borrows these.
        self._matrices = list(
            map(onnxruntime.OrtValue.ortvalue_from_numpy, model.matrices.values())
        )
        options = onnxruntime.SessionOptions()
        options.add_external_initializers(list(model.matrices), self._matrices)
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model.graph, options, ["CPUExecutionProvider"])

    def __call__(self, **inputs: Floats) -> list[Floats]:
        return list(self._session.run(None, inputs))
