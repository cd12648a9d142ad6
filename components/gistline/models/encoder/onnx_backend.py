"""Runs a BERT-like transformer (Devlin et al. 2019) on the CPU in 8 bits, without torch.

ONNX Runtime makes the matrix products. Kernels do the steps between them, because each of the
runtime's operators would take another pass over the activations.
"""

from collections.abc import Sequence

import numpy as np

from gistline.models.encoder.activations import (
    Quantized,
    add_and_normalize,
    quantize,
    quantize_gelu,
)
from gistline.models.encoder.attention import attend
from gistline.models.encoder.pieces import Window, equal_passes
from gistline.models.encoder.products import Product
from gistline.models.encoder.weights import ROLES, WORD_TABLE, Weights, first_position
from gistline.native.threads import in_parallel

_PIECES_A_PASS = 384
"""Enough for quick matrix products, and little enough for a core's cache."""


class OnnxBackend:
    """Passes hold windows of one length and no padding, so no window affects another."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        positions = weights.arrays["embeddings.position_embeddings.weight"]
        self._positions = positions[first_position(weights.config) :]
        self._type = _floats(weights.arrays["embeddings.token_type_embeddings.weight"][0])
        self._norm = _norm(weights, "embeddings")
        self._layers = [_Layer(weights, f"encoder.layer.{n}") for n in range(weights.depth)]

    def pool(self, windows: Sequence[Window], layers: Sequence[int]) -> list[np.ndarray]:
        """For each window, pools × layers × width."""

        def run(rows: list[int]) -> np.ndarray:
            ids = np.stack([windows[row].ids for row in rows])
            shares = np.stack([windows[row].shares for row in rows])
            states, pooled = self._embed(ids), {}
            for number, layer in enumerate(self._layers[: max(layers)], 1):
                layer.update(states, ids.shape[1])
                if number in layers:
                    pooled[number] = np.einsum(
                        "wpl,wld->wpd", shares, states.reshape(*ids.shape, -1)
                    )
            return np.stack([pooled[number] for number in layers], 2)

        passes = equal_passes(windows, _PIECES_A_PASS)
        pooled: dict[int, np.ndarray] = {}
        for rows, vectors in zip(passes, in_parallel(run, passes), strict=True):
            pooled.update(zip(rows, vectors, strict=True))
        return [pooled[row] for row in range(len(windows))]

    def _embed(self, ids: np.ndarray) -> np.ndarray:
        """Pieces × width: LayerNorm(word + position + type), one window after another."""
        states = _floats(np.tile(self._positions[: ids.shape[1]], (len(ids), 1)))
        words = _floats(self._weights.floats(WORD_TABLE, ids.ravel()))
        add_and_normalize(states, words, np.ones(ids.size, np.float32), self._type, *self._norm)
        return states


class _Dense:
    """One dense layer, or several that read the same input, side by side."""

    def __init__(self, weights: Weights, *names: str) -> None:
        def joined(arrays: dict[str, np.ndarray], part: str) -> np.ndarray:
            return np.concatenate([arrays[f"{name}.{part}"] for name in names])

        matrix = joined(weights.arrays, "weight")
        self._product = Product(matrix, joined(weights.scales, "weight"))
        self._bias = _floats(joined(weights.arrays, "bias"))
        self._factors = _floats(
            weights.smoothing.get(f"{names[0]}.weight", np.ones(matrix.shape[1]))
        )

    def __call__(self, inputs: np.ndarray | Quantized) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The output, as a product, its pieces' scales and a bias, for a kernel to put together."""
        values, scales = inputs if isinstance(inputs, tuple) else quantize(inputs, self._factors)
        return self._product(values), scales, self._bias


class _Layer:
    """Self-attention and a feed-forward network. Each is added to its input and normalized."""

    def __init__(self, weights: Weights, name: str) -> None:
        self._heads = int(weights.config["num_attention_heads"])
        self._roles = _Dense(weights, *(f"{name}.{role}" for role in ROLES))
        self._merge = _Dense(weights, f"{name}.attention.output.dense")
        self._widen = _Dense(weights, f"{name}.intermediate.dense")
        self._narrow = _Dense(weights, f"{name}.output.dense")
        self._norms = _norm(weights, f"{name}.attention.output"), _norm(weights, f"{name}.output")

    def update(self, states: np.ndarray, length: int) -> None:
        """Advance the pieces × width `states` of windows of one `length`, in place."""
        mixed = attend(*self._roles(states), length, self._heads)
        add_and_normalize(states, *self._merge(mixed), *self._norms[0])
        inner = quantize_gelu(*self._widen(states))
        add_and_normalize(states, *self._narrow(inner), *self._norms[1])


def _norm(weights: Weights, name: str) -> tuple[np.ndarray, np.ndarray, float]:
    """The gain, shift and epsilon of a layer normalization."""
    gain, shift = (_floats(weights.arrays[f"{name}.LayerNorm.{it}"]) for it in ("weight", "bias"))
    return gain, shift, float(weights.config.get("layer_norm_eps", 1e-12))


def _floats(array: np.ndarray) -> np.ndarray:
    """The one kind of array that the kernels are compiled for."""
    return np.require(array, np.float32, ["C", "W"])
