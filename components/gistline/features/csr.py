"""A sparse matrix as three plain arrays, which kernels take directly."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gistline.native.compiling import kernel
from gistline.saving import require

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

_MOST_SPARE_ENTRIES = 1 << 27


class CsrMatrix(NamedTuple):
    """Compressed sparse rows. Within a row, columns are distinct but in no special order."""

    offsets: np.ndarray
    """int64: row `i` owns the entries from `offsets[i]` up to `offsets[i + 1]`."""
    columns: np.ndarray
    """uint32, because numba checks a signed index for wrapping on every use."""
    values: np.ndarray
    """float32, unless the matrix is `narrowed`."""
    width: int

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self.offsets) - 1

    def to_scipy(self) -> "csr_matrix":
        """A view: it shares the columns and values."""
        from scipy.sparse import csr_matrix

        arrays = self.values, self.columns.view(np.int32), self.offsets
        return csr_matrix(arrays, shape=(self.height, self.width))

    @staticmethod
    def from_scipy(matrix: "csr_matrix") -> "CsrMatrix":
        """From a SciPy sparse matrix of any layout."""
        matrix = matrix.tocsr()
        columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
        values = matrix.data.astype(np.float32, copy=False)
        return CsrMatrix(matrix.indptr.astype(np.int64), columns, values, matrix.shape[1])

    def transposed(self) -> "CsrMatrix":
        """A copy with rows and columns swapped."""
        return CsrMatrix.from_scipy(self.to_scipy().T)

    def take(
        self, rows: np.ndarray | None = None, columns: np.ndarray | None = None
    ) -> "CsrMatrix":
        """A copy of some rows and columns, each numbered in the order given."""
        columns = np.arange(self.width) if columns is None else columns
        new_columns = np.full(self.width, -1, np.int32)
        new_columns[columns] = np.arange(len(columns))
        rows = np.arange(self.height) if rows is None else rows
        return CsrMatrix._make((*_take(*self[:3], rows, new_columns), len(columns)))

    def narrowed(self) -> "CsrMatrix":
        """A matrix of counts with its values in 16 bits, if they fit. `take` widens them again."""
        fits = self.values.max(initial=0) <= np.iinfo(np.uint16).max
        return self._replace(values=self.values.astype(np.uint16)) if fits else self

    def doc_freq(self, rows: np.ndarray | None = None) -> np.ndarray:
        """Document frequency: for each column, how many of `rows` have an entry in it."""
        rows = np.arange(self.height) if rows is None else rows
        return _doc_freq(self.offsets, self.columns, rows, self.width)

    def column_sums(self) -> np.ndarray:
        """In float64."""
        return np.asarray(self.to_scipy().sum(axis=0, dtype=np.float64)).ravel()

    def column_maxima(self) -> np.ndarray:
        """Of values that are not negative."""
        return _column_maxima(self.columns, self.values, self.width)

    def to_state(self) -> dict[str, Any]:
        lengths = np.diff(self.offsets).astype(np.uint32)
        columns = self.columns.astype(np.min_scalar_type(self.width))
        with np.errstate(over="ignore"):
            halves = self.values.astype(np.float16)
        values = halves if np.array_equal(halves, self.values) else self.values
        return {"lengths": lengths, "columns": columns, "values": values}

    @staticmethod
    def from_state(state: dict[str, Any], height: int, width: int) -> "CsrMatrix":
        offsets = np.append(0, np.cumsum(state["lengths"].astype(np.uint32), dtype=np.int64))
        columns, values = state["columns"].astype(np.uint32), state["values"].astype(np.float32)
        require(len(offsets) == height + 1, "number of rows")
        require(columns.shape == values.shape == (offsets[-1],), "number of entries")
        require(np.all(columns < width) and np.isfinite(values).all(), "entries")
        return CsrMatrix(offsets, columns, values, width)


def stack(parts: Iterable[CsrMatrix], count: int) -> CsrMatrix:
    """The rows of `count` parts, one part below another. A part can be freed once it is copied."""
    offsets, size = [np.zeros(1, np.int64)], 0
    columns, values = np.empty(0, np.uint32), np.empty(0, np.uint16)
    for done, part in enumerate(parts, 1):
        end = size + len(part.columns)
        if part.values.itemsize > values.itemsize:  # The part is not narrowed.
            values = _with_room(values[:size].astype(np.float32), len(columns))
        if end > len(columns):
            # Room for parts like those so far, and half as much again. What stays blank is free.
            room = end + min(int(1.5 * end / done * (count - done)), _MOST_SPARE_ENTRIES)
            columns, values = _with_room(columns[:size], room), _with_room(values[:size], room)
        columns[size:end], values[size:end] = part.columns, part.values
        offsets.append(part.offsets[1:] + size)
        size = end
    return CsrMatrix(np.concatenate(offsets), columns[:size], values[:size], part.width)


def _with_room(start: np.ndarray, room: int) -> np.ndarray:
    longer = np.empty(room, start.dtype)
    longer[: len(start)] = start
    return longer


@kernel
def _take(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    new_columns: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    most = 0
    for row in rows:
        most += offsets[row + 1] - offsets[row]
    kept_offsets = np.zeros(len(rows) + 1, np.int64)
    kept_columns, kept_values = np.empty(most, np.uint32), np.empty(most, np.float32)
    size = np.uint64(0)
    for place, row in enumerate(rows):
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            column = new_columns[columns[i]]
            kept_columns[size], kept_values[size] = column, values[i]
            size += np.uint64(column >= 0)
        kept_offsets[place + 1] = size
    return kept_offsets, kept_columns[:size], kept_values[:size]


@kernel
def _doc_freq(offsets: np.ndarray, columns: np.ndarray, rows: np.ndarray, width: int) -> np.ndarray:
    doc_freq = np.zeros(width, np.int32)
    for row in rows:
        for column in columns[offsets[row] : offsets[row + 1]]:
            doc_freq[column] += 1
    return doc_freq


@kernel
def _column_maxima(columns: np.ndarray, values: np.ndarray, width: int) -> np.ndarray:
    maxima = np.zeros(width, np.float32)
    for i in range(len(columns)):
        maxima[columns[i]] = max(maxima[columns[i]], values[i])
    return maxima
