"""Multi-head self-attention (Vaswani et al. 2017): softmax(Q Kᵀ / √d) V, for each head."""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable

from gistline.models.encoder.activations import DenseOutput, output_at
from gistline.native.compiling import kernel, prefetch, subroutine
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
_QUERIES_AT_ONCE = 12  # A multiple of `_ROWS`, because whole tiles are written.
_LOOKAHEAD = 12
# exp(x) is exp(x / 32) squared five times, and a short series gives that. So the scores are made
# 32 times too small.
_SQUARINGS = 5
_PADDING_SCORE, _LOWEST_SCORE = np.float32(-1e30), np.float32(-1.2)


class Attention:
    """For windows that follow each other. It reuses its memory, so threads cannot share one."""

    def __init__(self, bounds: np.ndarray, heads: int, width: int) -> None:
        """Window `i` has the pieces from `bounds[i]` up to `bounds[i + 1]`."""
        longest, size = int(np.diff(bounds).max()), width // heads
        # The spare vector keeps rows from lying a power of two apart, which a cache handles badly.
        long, wide = _in_whole_tiles(longest) + LANES, _in_whole_tiles(size)
        # One more dimension, in which every query has a one, gives the padding its score.
        queries, keys = np.ones((longest + _ROWS, size + 1), np.float32), blank(size + 1, long)
        weights, sums = blank(_QUERIES_AT_ONCE, long), blank(_QUERIES_AT_ONCE, wide)
        self._bounds, self._scratch = bounds, (queries, keys, blank(longest, wide), weights, sums)

    def __call__(self, roles: DenseOutput) -> np.ndarray:
        """Pieces × width. The queries, keys and values stand side by side in `roles`."""
        return _attend(roles, self._bounds, *self._scratch)


@register_jitable
def _in_whole_tiles(columns: int) -> int:
    return -(-columns // _COLUMNS) * _COLUMNS


@kernel
def _attend(
    roles: DenseOutput,
    bounds: np.ndarray,
    queries: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> np.ndarray:
    """The last five arrays hold one head of one window at a time. `keys` is transposed."""
    size, width = len(keys) - 1, roles[0].shape[1] // 3
    mixed, masses = np.empty((len(roles[0]), width), np.float32), np.empty(len(weights), np.float32)
    one, damping = np.float32(1), np.float32(1 / (2**_SQUARINGS * math.sqrt(size)))
    for window in range(len(bounds) - 1):
        first, length = bounds[window], bounds[window + 1] - bounds[window]
        long = _in_whole_tiles(length)
        for piece in range(long):
            keys[size, piece] = 0 if piece < length else _PADDING_SCORE
        for start in range(0, width, size):
            _copy_head(roles, first, length, start, size, damping, queries)
            # The keys pass through `values`, because copying along a row is the quick way.
            _copy_head(roles, first, length, start + width, size, one, values)
            for d in range(size):
                for piece in range(length):
                    keys[d, piece] = values[piece, d]
            _copy_head(roles, first, length, start + 2 * width, size, one, values)
            for piece in range(0, length, len(weights)):
                count = min(len(weights), length - piece)
                _multiply(queries, piece, count, keys, size + 1, long, weights)
                _exponentiate(weights, count, long, masses)
                _multiply(weights, np.int64(0), count, values, length, size, sums)
                for i in range(count):
                    row, inverse = np.uint64(first + piece + i), one / masses[i]
                    for d in range(np.uint64(size)):
                        mixed[row, np.uint64(start) + d] = sums[i, d] * inverse
    return mixed


@subroutine
def _copy_head(
    roles: DenseOutput,
    first: int,
    length: int,
    start: int,
    size: int,
    factor: np.float32,
    copy: np.ndarray,
) -> None:
    """Copy `length` rows from `first` and `size` columns from `start`, times `factor`."""
    flat, width = roles[0].reshape(-1), roles[0].shape[1]
    for piece in range(length):
        for d in range(0, size + LANES, LANES):
            prefetch(flat, (first + piece + _LOOKAHEAD) * width + start + d)
        for d in range(np.uint64(size)):
            copy[piece, d] = (
                output_at(roles, np.uint64(first + piece), np.uint64(start) + d) * factor
            )


@subroutine
def _multiply(
    left: np.ndarray,
    first: int,
    count: int,
    right: np.ndarray,
    height: int,
    width: int,
    product: np.ndarray,
) -> None:
    """`count` rows of `left`, from `first`, times `height` × `width` of `right`, in whole tiles."""
    zero = load(right, 0, 0) * np.float32(0)
    for column in range(0, width, _COLUMNS):
        for row in range(0, count, _ROWS):
            upper = lower = zero, zero, zero, zero, zero, zero
            for k in range(np.uint64(height)):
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
def _exponentiate(scores: np.ndarray, count: int, width: int, masses: np.ndarray) -> None:
    """Replace `count` rows of scores by weights for the softmax, and sum each row in `masses`."""
    # As two loops, neither waits for the other's result. `masses` holds the highest in between.
    for row in range(count):
        low, high = load(scores, row, 0), load(scores, row, LANES)
        for column in range(_COLUMNS, width, _COLUMNS):
            low = larger(low, load(scores, row, column))
            high = larger(high, load(scores, row, column + LANES))
        masses[row] = maximum(larger(low, high))
    for row in range(count):
        peak, mass = masses[row], load(scores, row, 0) * np.float32(0)
        for column in range(0, width, LANES):
            x = larger(load(scores, row, column) - peak, _LOWEST_SCORE)
            power = ((x * (1 / 6) + 1 / 2) * x + 1) * x + 1
            for _ in range(_SQUARINGS):
                power = power * power
            store(scores, row, column, power)
            mass = mass + power
        masses[row] = total(mass)
