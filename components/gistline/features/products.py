"""A sparse matrix times weights. Each row is summed on its own, so its batch cannot change it."""

from typing import Any

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.native.compiling import kernel, subroutine
from gistline.native.lanes import LANES, blank, load, store

# A term's weights are also kept as a dense row if it has this many for every 16 labels.
_WEIGHTS_A_VECTOR = 2


class Multiplier:
    """Multiplies by one matrix, many times.

    The few common terms have a weight for most labels, and make up most of the work. Their rows
    are kept dense as well, to be added a vector at a time.
    """

    def __init__(self, right: CsrMatrix) -> None:
        self._right = right
        lengths = np.diff(right.offsets)
        self._is_column = right.width == 1 and bool(lengths.all())
        common = np.flatnonzero(lengths >= _WEIGHTS_A_VECTOR * -(-right.width // LANES))
        self._dense = blank(len(common), right.width)
        self._places = np.full(right.height, -1, np.int32)
        self._places[common] = np.arange(len(common))
        _fill(*right[:3], common, self._dense)

    def times(self, left: CsrMatrix, bias: np.ndarray) -> np.ndarray:
        """`left @ right + bias`"""
        if self._is_column:
            return dense_product(left, self._right.values, bias)
        product = np.empty((left.height, self._right.width), np.float32)
        _multiply(*left[:3], *self._right[:3], self._places, self._dense, bias, product)
        return product


def dense_product(left: CsrMatrix, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """`left @ weights + bias`. `weights` is flat or whole vectors wide, and `bias` is one row."""
    product = np.empty((left.height, bias.size), np.float32)
    _dots(*left[:3], weights, bias, product if weights.ndim == 2 else product.ravel())
    return product


@subroutine
def dot(
    columns: np.ndarray,
    values: np.ndarray,
    start: int,
    end: int,
    weights: np.ndarray,
    k: int,
    total: Any,
) -> Any:
    """`total` plus the entries from `start` to `end` times their weights from column `k`."""
    for i in range(np.uint64(start), np.uint64(end)):
        total = total + load(weights, columns[i], k) * values[i]
    return total


@kernel
def _dots(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    product: np.ndarray,
) -> None:
    for row in range(len(product)):
        start, end = offsets[row], offsets[row + 1]
        for k in range(0, bias.size, LANES):
            store(product, row, k, dot(columns, values, start, end, weights, k, load(bias, 0, k)))


@kernel
def _fill(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    dense: np.ndarray,
) -> None:
    for place, row in enumerate(rows):
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            dense[place, columns[i]] += values[i]


@kernel
def _multiply(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    right_offsets: np.ndarray,
    right_columns: np.ndarray,
    right_values: np.ndarray,
    places: np.ndarray,
    dense: np.ndarray,
    bias: np.ndarray,
    product: np.ndarray,
) -> None:
    sums, longest = np.zeros((1, dense.shape[1]), np.float32), 0
    for row in range(len(product)):
        longest = max(longest, offsets[row + 1] - offsets[row])
    # One row's entries, parted into those of common terms and the rest.
    common, common_values = np.empty(longest, np.uint32), np.empty(longest, np.float32)
    rare, zero = np.empty(longest, np.uint64), load(sums, 0, 0)
    for row in range(len(product)):
        commons = rares = np.uint64(0)
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            place = places[columns[i]]
            common[commons], common_values[commons], rare[rares] = place, values[i], i
            commons, rares = commons + np.uint64(place >= 0), rares + np.uint64(place < 0)
        for k in range(0, dense.shape[1], LANES):
            store(sums, 0, k, dot(common, common_values, 0, np.int64(commons), dense, k, zero))
        for i in rare[:rares]:
            first, end = right_offsets[columns[i]], right_offsets[columns[i] + np.uint32(1)]
            for j in range(np.uint64(first), np.uint64(end)):
                sums[0, right_columns[j]] += values[i] * right_values[j]
        for k in range(product.shape[1]):
            product[row, k] = sums[0, k] + bias[k]
