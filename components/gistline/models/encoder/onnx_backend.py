"""Runs a BERT-like transformer (Devlin et al. 2019) on the CPU in 8 bits, without torch.

ONNX Runtime makes the matrix products. Kernels do the steps between them, because each of the
runtime's operators would take another pass over the activations.
"""

from collections.abc import Sequence

import numpy as np

from gistline.models.encoder.activations import (
    DenseOutput,
    Quantized,
    add_and_normalize,
    quantize,
    quantize_gelu,
)
from gistline.models.encoder.attention import Attention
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
        self._norm = _Norm(weights, "embeddings", f"encoder.layer.0.{ROLES[0]}")
        self._heads = int(weights.config["num_attention_heads"])
        self._layers = [_Layer(weights, number) for number in range(weights.depth)]

    def pool(self, windows: Sequence[Window], layers: Sequence[int]) -> list[np.ndarray]:
        """For each window, pools × layers × width."""

        def run(rows: list[int]) -> np.ndarray:
            ids = np.stack([windows[row].ids for row in rows])
            shares = np.stack([windows[row].shares for row in rows])
            (states, inputs), pooled = self._embed(ids), {}
            attention = Attention(ids.shape[1], self._heads, self._weights.width)
            for number, layer in enumerate(self._layers[: max(layers)], 1):
                inputs = layer.update(states, inputs, attention)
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

    def _embed(self, ids: np.ndarray) -> tuple[np.ndarray, Quantized]:
        """LayerNorm(word + position + type), one window after another, and the same in bytes."""
        states = _floats(np.tile(self._positions[: ids.shape[1]], (len(ids), 1)))
        rows, weights = ids.ravel(), self._weights
        words, scales = weights.arrays[WORD_TABLE][rows], weights.scales[WORD_TABLE][rows]
        output = words.astype(np.int32), _floats(scales), np.ones_like(self._type), self._type
        return states, self._norm(states, output)


class _Dense:
    """One dense layer, or several that read the same input, side by side."""

    def __init__(self, weights: Weights, *names: str) -> None:
        def joined(arrays: dict[str, np.ndarray], part: str) -> np.ndarray:
            return np.concatenate([arrays[f"{name}.{part}"] for name in names])

        self._product = Product(joined(weights.arrays, "weight"))
        self._scales = _floats(joined(weights.scales, "weight"))
        self._bias = _floats(joined(weights.arrays, "bias"))

    def __call__(self, inputs: Quantized) -> DenseOutput:
        values, scales = inputs
        return self._product(values), scales, self._scales, self._bias


class _Norm:
    """A layer normalization. It also quantizes its result for `reader`, the next dense layer."""

    def __init__(self, weights: Weights, name: str, reader: str) -> None:
        gain, shift = (weights.arrays[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = float(weights.config.get("layer_norm_eps", 1e-12))
        factors = weights.smoothing.get(f"{reader}.weight", np.ones(weights.width))
        self._constants = _floats(gain), _floats(shift), epsilon, _floats(factors)

    def __call__(self, states: np.ndarray, output: DenseOutput) -> Quantized:
        return add_and_normalize(states, output, *self._constants)


class _Layer:
    """Self-attention and a feed-forward network. Each is added to its input and normalized."""

    def __init__(self, weights: Weights, number: int) -> None:
        name, next_name = f"encoder.layer.{number}", f"encoder.layer.{number + 1}"
        self._roles = _Dense(weights, *(f"{name}.{role}" for role in ROLES))
        self._merge = _Dense(weights, f"{name}.attention.output.dense")
        self._middle_norm = _Norm(weights, f"{name}.attention.output", f"{name}.intermediate.dense")
        self._widen = _Dense(weights, f"{name}.intermediate.dense")
        self._narrow = _Dense(weights, f"{name}.output.dense")
        self._last_norm = _Norm(weights, f"{name}.output", f"{next_name}.{ROLES[0]}")

    def update(self, states: np.ndarray, inputs: Quantized, attention: Attention) -> Quantized:
        """Advance the pieces × width `states` in place. `inputs` and the result are their bytes."""
        mixed = quantize(attention(self._roles(inputs)))
        inner = quantize_gelu(self._widen(self._middle_norm(states, self._merge(mixed))))
        return self._last_norm(states, self._narrow(inner))


def _floats(array: np.ndarray) -> np.ndarray:
    """The one kind of array that the kernels are compiled for."""
    return np.require(array, np.float32, ["C", "W"])
