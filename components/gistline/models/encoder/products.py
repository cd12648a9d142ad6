"""A dense layer's 8-bit matrix product, on ONNX Runtime."""

import os

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from gistline.models.encoder.activations import ZERO_POINT

# Unless this is set before the import, ONNX Runtime reports its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

_OPSET, _IR_VERSION = 17, 8


class Product:
    """Multiplies bytes by an 8-bit matrix of outputs × inputs."""

    def __init__(self, matrix: np.ndarray) -> None:
        options = onnxruntime.SessionOptions()
        # The runtime's own threads would not survive a fork. Whole passes run side by side instead.
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # Without a pool for each product, they all reuse the memory that is in the cache.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(
            _graph(matrix), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, activations: np.ndarray) -> np.ndarray:
        """Pieces × outputs in int32, still to be multiplied by the scales of both."""
        return self._session.run(["product"], {"activations": activations})[0]


def _graph(matrix: np.ndarray) -> bytes:
    constants = {"matrix": matrix.T, "zero": np.array(ZERO_POINT, np.uint8)}
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["activations", *constants], ["product"])],
        "product",
        [helper.make_tensor_value_info("activations", TensorProto.UINT8, [None] * 2)],
        [helper.make_tensor_value_info("product", TensorProto.INT32, [None] * 2)],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    return model.SerializeToString()
