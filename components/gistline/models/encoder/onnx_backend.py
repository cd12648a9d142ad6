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
from gistline.models.encoder.pieces import Window
from gistline.models.encoder.products import Product
from gistline.models.encoder.weights import ROLES, WORD_TABLE, Weights, first_position
from gistline.native.compiling import kernel
from gistline.native.threads import in_parallel, thread_count

_PIECES_A_PASS = 384
"""Enough for quick matrix products, and little enough for a core's cache."""
_PIECES_FOR_A_THREAD = 48


class OnnxBackend:
    """A pass holds whole windows end to end, with no padding. No window affects another."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        positions = weights.arrays["embeddings.position_embeddings.weight"]
        self._positions = _floats(positions[first_position(weights.config) :])
        self._type = _floats(weights.arrays["embeddings.token_type_embeddings.weight"][0])
        self._norm = _Norm(weights, "embeddings", f"encoder.layer.0.{ROLES[0]}")
        self._heads = int(weights.config["num_attention_heads"])
        self._layers = [_Layer(weights, number) for number in range(weights.depth)]

    def pool(self, windows: Sequence[Window], layers: Sequence[int]) -> np.ndarray:
        """Windows × layers × width."""
        pooled = np.zeros((len(windows), len(layers), self._weights.width), np.float32)

        def run(rows: np.ndarray) -> None:
            own = [windows[row] for row in rows]
            bounds = np.cumsum([0, *(len(window.ids) for window in own)])
            shares = np.concatenate([window.shares for window in own])
            states, inputs = self._embed(own)
            attention = Attention(bounds, self._heads, self._weights.width)
            for number, layer in enumerate(self._layers[: max(layers)], 1):
                inputs = layer.update(states, inputs, attention)
                for place in np.flatnonzero(np.equal(layers, number)):
                    pooled[rows, place] = _weighted_sums(states, shares, bounds)

        in_parallel(run, _passes(windows))
        return pooled

    def _embed(self, windows: Sequence[Window]) -> tuple[np.ndarray, Quantized]:
        """LayerNorm(word + position + type), one window after another, and the same in bytes."""
        states = np.concatenate([self._positions[: len(window.ids)] for window in windows])
        rows, weights = np.concatenate([window.ids for window in windows]), self._weights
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


def _passes(windows: Sequence[Window]) -> list[np.ndarray]:
    """Groups of window numbers, longest first. A small job is still shared among the threads."""
    lengths = np.array([len(window.ids) for window in windows], np.int64)
    order = np.argsort(-lengths, kind="stable")
    most = np.clip(lengths.sum() // thread_count(), _PIECES_FOR_A_THREAD, _PIECES_A_PASS)
    numbers = (np.cumsum(lengths[order]) - lengths[order] / 2) // most
    return [rows for rows in np.split(order, np.flatnonzero(np.diff(numbers)) + 1) if len(rows)]


@kernel
def _weighted_sums(states: np.ndarray, shares: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each window, the sum of its pieces' states times their shares."""
    sums = np.zeros((len(bounds) - 1, states.shape[1]), np.float32)
    for window in range(len(sums)):
        for piece in range(np.uint64(bounds[window]), np.uint64(bounds[window + 1])):
            for k in range(states.shape[1]):
                sums[window, k] += states[piece, k] * shares[piece]
    return sums


def _floats(array: np.ndarray) -> np.ndarray:
    """The one kind of array that the kernels are compiled for."""
    return np.require(array, np.float32, ["C", "W"])
