"""What a transformer does to each piece between two matrix products, one row at a time.

Each piece is quantized with a scale of its own. ONNX Runtime's dynamic quantization takes one scale
for a whole batch, so a text's vector would depend on its neighbours.
"""

import math

import numpy as np

from gistline.native.compiling import kernel, subroutine

ZERO_POINT = 128
_SMALLEST_PEAK = np.float32(1e-20)
_GELU_RANGE = np.float32(4.25)


def _fit_normal_tail() -> tuple[np.float32, ...]:
    """x · Φ(−x) ≈ x · P(x)⁸ within `_GELU_RANGE`, to 0.0003. Gives P, the highest power first."""
    points = np.linspace(0, float(_GELU_RANGE), 200)
    roots = np.array([math.erfc(x / math.sqrt(2)) / 2 for x in points]) ** (1 / 8)
    return tuple(np.polyfit(points, roots, 3, w=points * roots**7).astype(np.float32))


_NORMAL_TAIL = _fit_normal_tail()


Quantized = tuple[np.ndarray, np.ndarray]
"""Pieces × width bytes, and each piece's scale. A value is (its byte − `ZERO_POINT`) × that."""
DenseOutput = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
"""A pieces × outputs product in int32, each piece's scale, each output's scale, and a bias."""


@subroutine
def output_at(output: DenseOutput, piece: int, k: int) -> np.float32:
    """One number of a dense layer's output."""
    product, piece_scales, output_scales, bias = output
    return np.float32(product[piece, k]) * output_scales[k] * piece_scales[piece] + bias[k]


@kernel
def quantize(states: np.ndarray) -> Quantized:
    """`states` in bytes."""
    values, scales = np.empty(states.shape, np.uint8), np.empty(len(states), np.float32)
    for piece in range(len(states)):
        scales[piece] = _quantize_row(states[piece], values[piece])
    return values, scales


@kernel
def quantize_gelu(output: DenseOutput) -> Quantized:
    """GELU(output), in bytes. GELU(x) = x · Φ(x) = max(x, 0) − |x| · Φ(−|x|)."""
    values = np.empty(output[0].shape, np.uint8)
    scales, row = np.empty(len(values), np.float32), np.empty(len(output[-1]), np.float32)
    for piece in range(len(values)):
        for k in range(len(row)):
            x = output_at(output, piece, k)
            size, tail = abs(x) if abs(x) < _GELU_RANGE else _GELU_RANGE, _NORMAL_TAIL[0]
            for power in range(1, len(_NORMAL_TAIL)):
                tail = tail * size + _NORMAL_TAIL[power]
            for _ in range(3):
                tail *= tail
            row[k] = (x if x > 0 else np.float32(0)) - size * tail
        scales[piece] = _quantize_row(row, values[piece])
    return values, scales


@kernel
def add_and_normalize(
    states: np.ndarray,
    output: DenseOutput,
    gain: np.ndarray,
    shift: np.ndarray,
    epsilon: float,
    factors: np.ndarray,
) -> Quantized:
    """Replace `states` by LayerNorm(states + output). Gives that times `factors`, in bytes."""
    values, scales = np.empty(states.shape, np.uint8), np.empty(len(states), np.float32)
    width, smooth = len(factors), np.empty_like(factors)
    for piece in range(len(states)):
        row = states[piece]
        total = squares = np.float32(0)
        for k in range(width):
            row[k] += output_at(output, piece, k)
            total += row[k]
        mean = total / np.float32(width)
        for k in range(width):
            squares += (row[k] - mean) * (row[k] - mean)
        inverse = np.float32(1 / math.sqrt(squares / width + epsilon))
        for k in range(width):
            row[k] = (row[k] - mean) * inverse * gain[k] + shift[k]
        for k in range(width):
            smooth[k] = row[k] * factors[k]
        scales[piece] = _quantize_row(smooth, values[piece])
    return values, scales


@subroutine
def _quantize_row(row: np.ndarray, values: np.ndarray) -> np.float32:
    """Write the bytes of `row` to `values`, and return their scale."""
    # Without its sign bit a float sorts as an integer does, and a maximum of integers vectorizes.
    bits, highest = row.view(np.int32), np.int32(0)
    for k in range(len(row)):
        size = np.int32(bits[k] & 0x7FFFFFFF)
        highest = size if size > highest else highest
    peak = np.int32(highest).view(np.float32) + _SMALLEST_PEAK
    steps = np.float32(ZERO_POINT - 1) / peak
    for k in range(len(row)):
        values[k] = np.int32(row[k] * steps + np.float32(ZERO_POINT + 0.5))
    return np.float32(1) / steps
