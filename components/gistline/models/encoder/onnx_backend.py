"""Runs a BERT-like transformer on the CPU with ONNX Runtime, without torch."""

import os
from collections.abc import Sequence

import numpy as np

from gistline.models.encoder.graph import build_graph
from gistline.models.encoder.pieces import Window, equal_passes
from gistline.models.encoder.weights import WORD_TABLE, Weights, first_position
from gistline.native.threads import in_parallel

# Unless this is set before the import, ONNX Runtime reports its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

_PIECES_A_PASS = 256
"""Enough for quick matrix products, and little enough for a core's cache."""


class OnnxBackend:
    """Passes hold windows of one length and no padding, so no window affects another."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        positions = weights.arrays["embeddings.position_embeddings.weight"]
        types = weights.arrays["embeddings.token_type_embeddings.weight"]
        self._positions = positions[first_position(weights.config) :] + types[0]
        options = onnxruntime.SessionOptions()
        # The runtime's own threads would not survive a fork. Whole passes run side by side instead.
        options.intra_op_num_threads = 1
        # The graph is fused already.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            build_graph(weights), options, providers=["CPUExecutionProvider"]
        )
        self._outputs = [output.name for output in self._session.get_outputs()]

    def pool(self, windows: Sequence[Window], layers: Sequence[int]) -> list[np.ndarray]:
        """For each window, pools × layers × width."""
        outputs = [self._outputs[layer - 1] for layer in layers]

        def run(rows: list[int]) -> np.ndarray:
            ids = np.stack([windows[row].ids for row in rows])
            shares = np.stack([windows[row].shares for row in rows])
            embedded = self._weights.floats(WORD_TABLE, ids) + self._positions[: ids.shape[1]]
            return np.stack(self._session.run(outputs, {"embedded": embedded, "shares": shares}), 2)

        passes = equal_passes(windows, _PIECES_A_PASS)
        pooled: dict[int, np.ndarray] = {}
        for rows, vectors in zip(passes, in_parallel(run, passes), strict=True):
            pooled.update(zip(rows, vectors, strict=True))
        return [pooled[row] for row in range(len(windows))]
