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


def _fit_normal_cdf() -> tuple[np.float32, ...]:
    """Φ(x) ≈ ½ + x · P(x²) within `_GELU_RANGE`, to 0.0001. Gives P, the highest power first."""
    points = float(_GELU_RANGE) * np.cos(np.linspace(0, np.pi / 2, 200, endpoint=False))
    ratios = [math.erf(x / math.sqrt(2)) / (2 * x) for x in points]
    return tuple(np.polyfit(points**2, ratios, 8, w=points).astype(np.float32))


_NORMAL_CDF = _fit_normal_cdf()


Quantized = tuple[np.ndarray, np.ndarray]
"""Pieces × width bytes, and each piece's scale. A value is (its byte − `ZERO_POINT`) × that."""


@kernel
def quantize(states: np.ndarray, factors: np.ndarray) -> Quantized:
    """`states` times a factor for each column, in bytes."""
    values, scales = np.empty(states.shape, np.uint8), np.empty(len(states), np.float32)
    row = np.empty(states.shape[1], np.float32)
    for piece in range(len(states)):
        for k in range(len(row)):
            row[k] = states[piece, k] * factors[k]
        scales[piece] = _quantize_row(row, values[piece])
    return values, scales


@kernel
def quantize_gelu(product: np.ndarray, product_scales: np.ndarray, bias: np.ndarray) -> Quantized:
    """GELU(product × its piece's scale + bias), in bytes."""
    values, scales = np.empty(product.shape, np.uint8), np.empty(len(product), np.float32)
    row = np.empty(product.shape[1], np.float32)
    for piece in range(len(product)):
        scale = product_scales[piece]
        for k in range(len(row)):
            x = product[piece, k] * scale + bias[k]
            x = x if x > -_GELU_RANGE else -_GELU_RANGE
            near = x if x < _GELU_RANGE else _GELU_RANGE
            square, ratio = near * near, np.float32(0)
            for power in range(len(_NORMAL_CDF)):
                ratio = ratio * square + _NORMAL_CDF[power]
            row[k] = x * (np.float32(0.5) + near * ratio)
        scales[piece] = _quantize_row(row, values[piece])
    return values, scales


@kernel
def add_and_normalize(
    states: np.ndarray,
    product: np.ndarray,
    scales: np.ndarray,
    bias: np.ndarray,
    gain: np.ndarray,
    shift: np.ndarray,
    epsilon: float,
) -> None:
    """Replace `states` by LayerNorm(states + product × its piece's scale + bias)."""
    width = states.shape[1]
    for piece in range(len(states)):
        row, scale = states[piece], scales[piece]
        total = squares = np.float32(0)
        for k in range(width):
            row[k] += product[piece, k] * scale + bias[k]
            total += row[k]
        mean = total / np.float32(width)
        for k in range(width):
            squares += (row[k] - mean) * (row[k] - mean)
        inverse = np.float32(1 / math.sqrt(squares / width + epsilon))
        for k in range(width):
            row[k] = (row[k] - mean) * inverse * gain[k] + shift[k]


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
