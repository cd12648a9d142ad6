"""The ONNX graph of a BERT-like encoder (Devlin et al. 2019), with 8-bit matrix products.

Each piece's activations are quantized with a scale of their own. ONNX Runtime's dynamic
quantization takes one scale for a whole batch, so a text's vector would depend on its neighbours.
"""

from typing import Any, NamedTuple

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from gistline.models.encoder.weights import Weights

_RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""
_OPSET, _IR_VERSION = 17, 8
_ZERO_POINT = 128
_SMALLEST_PEAK = 1e-20


class _Quantized(NamedTuple):
    """The names of pieces × width bytes, and of their pieces × 1 scales."""

    values: str
    scales: str


def build_graph(weights: Weights) -> bytes:
    """The serialized model. Its windows are of one length, with no padding.

    Inputs: "embedded", windows × length × width, the sum of the word, position and type vectors;
    and "shares", windows × pools × length. Output n: `shares @ states` after layer n + 1.
    """
    builder = _Builder(weights)
    states = builder.normalize_embeddings()
    outputs = []
    for layer in range(weights.depth):
        states = builder.attend(states, f"encoder.layer.{layer}.attention")
        states = builder.feed_forward(states, f"encoder.layer.{layer}")
        outputs.append(builder.node("MatMul", "shares", builder.by_window(states)))

    def declare(names: list[str]) -> list[Any]:
        return [helper.make_tensor_value_info(n, TensorProto.FLOAT, [None] * 3) for n in names]

    inputs = declare(["embedded", "shares"])
    graph = helper.make_graph(builder.nodes, "encoder", inputs, declare(outputs), builder.constants)
    opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    return model.SerializeToString()


class _Builder:
    """Collects nodes and constants. Methods take and give the names of pieces × width tensors."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._epsilon = float(weights.config.get("layer_norm_eps", 1e-12))
        self._window_shape = self.node("Shape", "embedded")
        self._flat_shape = self.constant(np.array([-1, weights.width], np.int64))
        self._flat_input = self.node("Reshape", "embedded", self._flat_shape)
        self._zero_point = self.constant(np.array(_ZERO_POINT, np.uint8))
        pieces = self.node("Shape", self._flat_input, end=1)
        self._zero_points = self.node("Expand", self._zero_point, pieces)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def by_window(self, states: str) -> str:
        return self.node("Reshape", states, self._window_shape)

    def normalize_embeddings(self) -> str:
        return self._normalize(self._flat_input, "embeddings")

    def attend(self, states: str, name: str) -> str:
        roles = [f"{name}.self.{role}" for role in ("query", "key", "value")]
        quantized = self._quantize(states, roles[0])
        mixed = self.node(
            "MultiHeadAttention",
            *(self.by_window(self._multiply(quantized, role)) for role in roles),
            self._bias(*roles),
            domain=_RUNTIME,
            num_heads=self.weights.config["num_attention_heads"],
        )
        return self._add_back(self.node("Reshape", mixed, self._flat_shape), states, name)

    def feed_forward(self, states: str, name: str) -> str:
        dense = f"{name}.intermediate.dense"
        product = self._multiply(self._quantize(states, dense), dense)
        inner = self.node("BiasGelu", product, self._bias(dense), domain=_RUNTIME)
        return self._add_back(inner, states, name)

    def _add_back(self, inner: str, states: str, name: str) -> str:
        """LayerNorm(states + dense(inner)), which ends both halves of a layer."""
        dense = f"{name}.output.dense"
        product = self._multiply(self._quantize(inner, dense), dense)
        total = self.node("Add", self.node("Add", product, self._bias(dense)), states)
        return self._normalize(total, f"{name}.output")

    def _quantize(self, states: str, dense: str) -> _Quantized:
        """The input of a dense layer, in bytes."""
        if (factors := self.weights.smoothing.get(f"{dense}.weight")) is not None:
            states = self.node("Mul", states, self.constant(factors))
        highest = self.node("ReduceMax", states, axes=[1])
        lowest = self.node("ReduceMin", states, axes=[1])
        floor = self.constant(np.array(_SMALLEST_PEAK, np.float32))
        peaks = self.node("Max", highest, self.node("Neg", lowest), floor)
        scales = self.node("Div", peaks, self.constant(np.array(_ZERO_POINT - 1, np.float32)))
        flat = self.node("Reshape", scales, self.constant(np.array([-1], np.int64)))
        values = self.node("QuantizeLinear", states, flat, self._zero_points, axis=0)
        return _Quantized(values, scales)

    def _multiply(self, quantized: _Quantized, dense: str) -> str:
        """The product with a dense layer's matrix. The next operator adds the bias."""
        name = f"{dense}.weight"
        product = self.node(
            "MatMulIntegerToFloat",
            quantized.values,
            self.constant(self.weights.arrays[name].T),
            self.constant(np.array(1, np.float32)),
            self.constant(self.weights.scales[name]),
            self._zero_point,
            domain=_RUNTIME,
        )
        return self.node("Mul", product, quantized.scales)

    def _bias(self, *denses: str) -> str:
        return self.constant(np.concatenate([self.weights.arrays[f"{d}.bias"] for d in denses]))

    def _normalize(self, states: str, name: str) -> str:
        arrays = self.weights.arrays
        norm = [self.constant(arrays[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias")]
        return self.node("LayerNormalization", states, *norm, epsilon=self._epsilon)
