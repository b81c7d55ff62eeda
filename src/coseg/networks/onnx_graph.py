"""Building an ONNX graph node by node, with int8 matrix products."""

from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from onnx.external_data_helper import set_external_data

from coseg.core.arrays import Array, Floats
from coseg.networks.onnx_session import OnnxModel
from coseg.networks.weights import Weights

_CONTRIBUTED = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}


class Layer(NamedTuple):
    """The weight and bias of a linear layer or of a norm."""

    weight: Floats
    bias: Floats


def read_layer(weights: Weights, name: str) -> Layer:
    return Layer(weights(f"{name}.weight"), weights(f"{name}.bias"))


class Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._matrices: dict[str, Array] = {}

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        """Append a node, and name its output. Further outputs are ``NAME.1``, ``NAME.2``..."""
        name = f"{operator}{len(self._nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        outputs = [name, *(f"{name}.{k}" for k in range(1, attributes.get("num_outputs", 1)))]
        domain = "com.microsoft" if operator in _CONTRIBUTED else ""
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return name

    def reshape(self, states: str, *shape: int) -> str:
        return self.add("Reshape", states, np.array(shape))

    def float_product(self, states: str, weight: Floats, bias: Floats) -> str:
        return self.add("Add", self.add("MatMul", states, weight.T), bias)

    def int8_product(self, states: str, weight: Floats, *bias: Floats) -> str:
        """``states @ weight.T``, with one scale for each output and one for all the states."""
        # x86 CPUs without VNNI add neighbouring products in 16 bits. With states of up to 255,
        # that is exact only if each pair of weights also sums to at most 128, once rounded.
        pairs = weight[:, ::2] + weight[:, 1::2]
        largest = np.maximum(np.abs(weight).max(axis=1), np.abs(pairs).max(axis=1))
        scale = largest / 127 + np.float32(1e-12)
        whole = np.rint(weight / scale[:, None]).astype(np.int8).T
        zero = np.zeros(len(scale), np.int8)
        return self.add("DynamicQuantizeMatMul", states, whole, scale, zero, *bias)

    def normalised_product(self, states: str, norm: Layer, layer: Layer, epsilon: float) -> str:
        """A layer norm, and then an int8 product."""
        (gain, shift), (weight, bias) = norm, layer
        # Each channel's range is shared evenly between states and weights, so that both round well
        # (after SmoothQuant, Xiao et al., 2023, with the norm's gain standing in for calibration).
        spread = np.sqrt(np.einsum("ij,ij->j", weight, weight) / np.float32(len(weight)))
        moved = np.sqrt((np.abs(gain) + 1e-4) / (spread + 1e-5))
        normalised = self.add("LayerNormalization", states, gain / moved, epsilon=epsilon)
        return self.int8_product(normalised, weight * moved, bias + weight @ shift)

    def gelu_product(self, states: str, layer: Layer) -> str:
        """GELU, and then an int8 product."""
        hidden = self.add("Gelu", states)
        # A few tokens are huge here and would take all 8 bits, so each is scaled by its own range.
        # GELU is never below -0.17, so the maximum plus 0.2 bounds it.
        highest = self.add("ReduceMax", hidden, np.array([-1]))
        bound = self.add("Add", highest, np.array(0.2, np.float32))
        product = self.int8_product(self.add("Div", hidden, bound), layer.weight)
        return self.add("Add", self.add("Mul", product, bound), layer.bias)

    def model(
        self, inputs: list[str], outputs: list[str], integers: Container[str] = ()
    ) -> OnnxModel:
        """The finished model. Its inputs and outputs have any shape, and are floats by default."""

        def described(name: str) -> ValueInfoProto:
            kind = TensorProto.INT64 if name in integers else TensorProto.FLOAT
            return helper.make_tensor_value_info(name, kind, None)

        first, last = list(map(described, inputs)), list(map(described, outputs))
        graph = helper.make_graph(self._nodes, "coseg", first, last, self._constants)
        operators = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=9)
        return OnnxModel(model.SerializeToString(), self._matrices)

    def _constant(self, array: Array) -> str:
        tensor = numpy_helper.from_array(array, f"constant{len(self._constants)}")
        if array.ndim == 2:
            set_external_data(tensor, location=tensor.name)
            tensor.ClearField("raw_data")
            self._matrices[tensor.name] = np.ascontiguousarray(array)
        self._constants.append(tensor)
        return tensor.name
