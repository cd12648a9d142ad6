"""Multi-head self-attention (Vaswani et al. 2017): softmax(Q Kᵀ / √d) V, for each head."""

import math

import numpy as np

from gistline.native.compiling import kernel, subroutine
from gistline.native.lanes import LANES, blank, larger, load, maximum, store, total

# A product is made in tiles of this many rows and columns, which stay in the processor's registers.
_ROWS, _COLUMNS = 3, 2 * LANES
_QUERIES_AT_ONCE = 8 * _ROWS
_PADDING_SCORE, _LOWEST_SCORE = np.float32(-1e30), np.float32(-30)


def attend(
    product: np.ndarray, scales: np.ndarray, bias: np.ndarray, length: int, heads: int
) -> np.ndarray:
    """Pieces × width, for windows of `length` pieces each.

    The queries, keys and values stand side by side in product × its piece's scale + bias.
    """
    width = product.shape[1] // 3
    size, mixed = width // heads, np.empty((len(product), width), np.float32)
    long, wide = (math.ceil(count / _COLUMNS) * _COLUMNS for count in (length, size))
    queries, keys = np.ones((length + _ROWS, size + 1), np.float32), blank(size + 1, long)
    # One more dimension, in which every query has a one, gives the padding its score.
    keys[size, length:] = _PADDING_SCORE
    scratch = blank(length, wide), blank(_QUERIES_AT_ONCE, long), blank(_QUERIES_AT_ONCE, wide)
    _attend(product, scales, bias, queries, keys, *scratch, mixed)
    return mixed


@kernel
def _attend(
    product: np.ndarray,
    scales: np.ndarray,
    bias: np.ndarray,
    queries: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
    mixed: np.ndarray,
) -> None:
    """The five arrays in the middle hold one head of one window at a time. `keys` is transposed."""
    length, size, width = len(values), np.uint64(len(keys) - 1), mixed.shape[1]
    damping, masses = np.float32(1 / math.sqrt(size)), np.empty(len(weights), np.float32)
    for first in range(0, len(product), length):
        for start in range(0, width, len(keys) - 1):
            q, k, v = np.uint64(start), np.uint64(start + width), np.uint64(start + 2 * width)
            for piece in range(length):
                row, scale = np.uint64(first + piece), scales[first + piece]
                for d in range(size):
                    queries[piece, d] = (product[row, q + d] * scale + bias[q + d]) * damping
                for d in range(size):
                    values[piece, d] = product[row, v + d] * scale + bias[v + d]
                # The keys' bias adds the same to all of a query's scores, which changes nothing.
                for d in range(size):
                    keys[d, piece] = product[row, k + d] * scale
            for piece in range(0, length, len(weights)):
                count = min(len(weights), length - piece)
                _multiply(queries, piece, count, keys, weights)
                for i in range(count):
                    masses[i] = _exponentiate(weights, i)
                _multiply(weights, np.int64(0), count, values, sums)
                for i in range(count):
                    row, inverse = np.uint64(first + piece + i), np.float32(1) / masses[i]
                    for d in range(size):
                        mixed[row, q + d] = sums[i, d] * inverse


@subroutine
def _multiply(
    left: np.ndarray, first: int, count: int, right: np.ndarray, product: np.ndarray
) -> None:
    """Write `count` rows of `left`, from `first`, times `right` to `product`, in whole tiles."""
    zero = load(right, 0, 0) * np.float32(0)
    for column in range(0, right.shape[1], _COLUMNS):
        for row in range(0, count, _ROWS):
            a, b, c = np.uint64(first + row), np.uint64(first + row + 1), np.uint64(first + row + 2)
            a0 = a1 = b0 = b1 = c0 = c1 = zero
            for k in range(np.uint64(len(right))):
                low, high = load(right, k, column), load(right, k, column + LANES)
                a0, a1 = a0 + low * left[a, k], a1 + high * left[a, k]
                b0, b1 = b0 + low * left[b, k], b1 + high * left[b, k]
                c0, c1 = c0 + low * left[c, k], c1 + high * left[c, k]
            store(product, row, column, a0)
            store(product, row + 1, column, b0)
            store(product, row + 2, column, c0)
            store(product, row, column + LANES, a1)
            store(product, row + 1, column + LANES, b1)
            store(product, row + 2, column + LANES, c1)


@subroutine
def _exponentiate(scores: np.ndarray, row: int) -> np.float32:
    """Replace a row of scores by exp(score − the highest), and return their sum."""
    highest = load(scores, row, 0)
    for column in range(LANES, scores.shape[1], LANES):
        highest = larger(highest, load(scores, row, column))
    peak, mass = maximum(highest), highest * np.float32(0)
    for column in range(0, scores.shape[1], LANES):
        # exp(x) is exp(x / 32) squared five times, and a short series gives that.
        x = larger(load(scores, row, column) - peak, _LOWEST_SCORE) * np.float32(1 / 32)
        power = ((x * (1 / 24) + 1 / 6) * x + 1 / 2) * x * x + x + 1
        for _ in range(5):
            power = power * power
        store(scores, row, column, power)
        mass = mass + power
    return total(mass)
