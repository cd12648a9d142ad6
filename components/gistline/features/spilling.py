"""Builds a matrix in temporary files, so that the system can page it out when memory is short."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.native.threads import in_parallel
from gistline.text.batch import Batch

_BATCHES_IN_MEMORY = 32


@contextmanager
def spilled(
    make_rows: Callable[[Batch], CsrMatrix], batches: Sequence[Batch]
) -> Iterator[CsrMatrix]:
    """The rows of all `batches`, stacked on disk. The files have no name, so none is left over."""
    lengths = [np.zeros(1, np.int64)]
    with tempfile.TemporaryFile() as columns, tempfile.TemporaryFile() as values:
        for start in range(0, len(batches), _BATCHES_IN_MEMORY):
            for part in in_parallel(make_rows, batches[start : start + _BATCHES_IN_MEMORY]):
                lengths.append(np.diff(part.offsets))
                columns.write(part.columns.data)
                values.write(part.values.data)
        offsets = np.cumsum(np.concatenate(lengths))
        yield CsrMatrix(
            offsets, _mapped(columns, np.uint32), _mapped(values, np.float32), part.width
        )


def _mapped(file: IO[bytes], kind: type) -> np.ndarray:
    file.flush()
    return np.asarray(np.memmap(file, kind, "r+")) if file.tell() else np.empty(0, kind)
