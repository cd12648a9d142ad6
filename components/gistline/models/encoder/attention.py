"""Multi-head self-attention (Vaswani et al. 2017): softmax(Q Kᵀ / √d) V, for each head."""

import math
from typing import Any

import numpy as np

from gistline.models.encoder.activations import DenseOutput, output_at
from gistline.native.compiling import kernel, subroutine
from gistline.native.lanes import (
    LANES,
    blank,
    has_wide_registers,
    larger,
    load,
    maximum,
    store,
    total,
)

# A product is made in tiles of this many rows and columns, which stay in the processor's registers.
_ROWS, _COLUMNS = 6 if has_wide_registers() else 3, 2 * LANES
_QUERIES_AT_ONCE = 24
# exp(x) is exp(x / 32) squared five times, and a short series gives that. So the scores are made
# 32 times too small.
_SQUARINGS = 5
_PADDING_SCORE, _LOWEST_SCORE = np.float32(-1e30), np.float32(-1.2)


class Attention:
    """For windows of `length` pieces each. It reuses its memory, so threads cannot share one."""

    def __init__(self, length: int, heads: int, width: int) -> None:
        size = width // heads
        long, wide = (math.ceil(count / _COLUMNS) * _COLUMNS for count in (length, size))
        queries, keys = np.ones((length + _ROWS, size + 1), np.float32), blank(size + 1, long)
        # One more dimension, in which every query has a one, gives the padding its score.
        keys[size, length:] = _PADDING_SCORE
        weights, sums = blank(_QUERIES_AT_ONCE, long), blank(_QUERIES_AT_ONCE, wide)
        self._scratch = queries, keys, blank(length, wide), weights, sums

    def __call__(self, roles: DenseOutput) -> np.ndarray:
        """Pieces × width. The queries, keys and values stand side by side in `roles`."""
        return _attend(roles, *self._scratch)


@kernel
def _attend(
    roles: DenseOutput,
    queries: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> np.ndarray:
    """The five arrays hold one head of one window at a time. `keys` is transposed."""
    length, size, width = len(values), np.uint64(len(keys) - 1), roles[0].shape[1] // 3
    mixed, masses = np.empty((len(roles[0]), width), np.float32), np.empty(len(weights), np.float32)
    damping = np.float32(1 / (2**_SQUARINGS * math.sqrt(size)))
    for first in range(0, len(mixed), length):
        for start in range(0, width, len(keys) - 1):
            q, k, v = np.uint64(start), np.uint64(start + width), np.uint64(start + 2 * width)
            for piece in range(length):
                row = np.uint64(first + piece)
                for d in range(size):
                    queries[piece, d] = output_at(roles, row, q + d) * damping
                # The key passes through `values`, because a loop along a row vectorizes.
                for d in range(size):
                    values[piece, d] = output_at(roles, row, k + d)
                for d in range(size):
                    keys[d, piece] = values[piece, d]
                for d in range(size):
                    values[piece, d] = output_at(roles, row, v + d)
            for piece in range(0, length, len(weights)):
                count = min(len(weights), length - piece)
                _multiply(queries, piece, count, keys, weights)
                _exponentiate(weights, count, masses)
                _multiply(weights, np.int64(0), count, values, sums)
                for i in range(count):
                    row, inverse = np.uint64(first + piece + i), np.float32(1) / masses[i]
                    for d in range(size):
                        mixed[row, q + d] = sums[i, d] * inverse
    return mixed


@subroutine
def _multiply(
    left: np.ndarray, first: int, count: int, right: np.ndarray, product: np.ndarray
) -> None:
    """Write `count` rows of `left`, from `first`, times `right` to `product`, in whole tiles."""
    zero = load(right, 0, 0) * np.float32(0)
    for column in range(0, right.shape[1], _COLUMNS):
        for row in range(0, count, _ROWS):
            upper = lower = zero, zero, zero, zero, zero, zero
            for k in range(np.uint64(len(right))):
                low, high = load(right, k, column), load(right, k, column + LANES)
                upper = _add_rows(upper, left, first + row, k, low, high)
                if _ROWS > 3:
                    lower = _add_rows(lower, left, first + row + 3, k, low, high)
            for i in range(2 * _ROWS):
                sums = upper[i] if i < 6 else lower[i - 6]
                store(product, row + i // 2, column + i % 2 * LANES, sums)


@subroutine
def _add_rows(sums: Any, left: np.ndarray, row: int, k: int, low: Any, high: Any) -> Any:
    """The six `sums` of three rows of a tile, with the `k`th term of each added."""
    a, b, c = left[np.uint64(row), k], left[np.uint64(row + 1), k], left[np.uint64(row + 2), k]
    a0, a1, b0, b1, c0, c1 = sums
    return a0 + low * a, a1 + high * a, b0 + low * b, b1 + high * b, c0 + low * c, c1 + high * c


@subroutine
def _exponentiate(scores: np.ndarray, count: int, masses: np.ndarray) -> None:
    """Replace `count` rows of scores by weights for the softmax, and sum each row in `masses`."""
    # As two loops, neither waits for the other's result. `masses` holds the highest in between.
    for row in range(count):
        low, high = load(scores, row, 0), load(scores, row, LANES)
        for column in range(_COLUMNS, scores.shape[1], _COLUMNS):
            low = larger(low, load(scores, row, column))
            high = larger(high, load(scores, row, column + LANES))
        masses[row] = maximum(larger(low, high))
    for row in range(count):
        peak, mass = masses[row], load(scores, row, 0) * np.float32(0)
        for column in range(0, scores.shape[1], LANES):
            x = larger(load(scores, row, column) - peak, _LOWEST_SCORE)
            power = ((x * (1 / 6) + 1 / 2) * x + 1) * x + 1
            for _ in range(_SQUARINGS):
                power = power * power
            store(scores, row, column, power)
            mass = mass + power
        masses[row] = total(mass)
