"""Parquet, streamed in batches through pyarrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow
import pyarrow.parquet

from gistline.data.cells import Category, PreciseTime
from gistline.data.source import Source, damaged
from gistline.data.table import Row, Table, distinct_names

_BATCH_ROWS = 4096
_STRINGS = ("string", "large_string")


def read_parquet(source: Source) -> Table:
    """A table whose columns keep their Arrow types."""
    with _open(source) as file:
        schema = file.schema_arrow

    def rows() -> Iterator[Row]:
        with _open(source) as file:
            batches = (map(_cells, batch.columns) for batch in file.iter_batches(_BATCH_ROWS))
            records = (list(cells) for columns in batches for cells in zip(*columns, strict=True))
            yield from enumerate(records, 1)

    names = schema.names
    # A join can leave two columns of one name.
    columns = names if len(set(names)) == len(names) else distinct_names(names)
    types = dict(zip(columns, schema.types, strict=True))
    return Table(source.name, "parquet", columns, rows, types=types)


def _cells(column: Any) -> list[Any]:
    """A column's values as Python objects, with nothing lost that the Parquet writer needs."""
    if pyarrow.types.is_dictionary(column.type) and column.type.value_type in _STRINGS:
        categories = [Category(name) for name in column.dictionary.to_pylist()]
        for category in categories:
            category.order = column.dictionary
        return [None if at is None else categories[at] for at in column.indices.to_pylist()]
    return list(map(_exact, column)) if "[ns" in str(column.type) else column.to_pylist()


def _exact(scalar: Any, nested: bool = False) -> Any:
    """A value that may hold nanoseconds, for which Python's dates and times have no room."""
    if not scalar.is_valid:
        return None
    if isinstance(scalar, pyarrow.StructScalar):
        return {key: _exact(value, nested=True) for key, value in scalar.items()}
    if isinstance(scalar, pyarrow.ListScalar):
        return [_exact(value, nested=True) for value in scalar.values]
    if getattr(scalar.type, "unit", None) != "ns" or scalar.value % 1000 == 0:
        return scalar.as_py()
    if nested:
        return scalar.value
    time = PreciseTime(scalar.cast(pyarrow.string()).as_py())
    time.nanoseconds = scalar.value
    return time


@contextmanager
def _open(source: Source) -> Iterator[Any]:
    with source.open_seekable() as stream:
        try:
            yield pyarrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        except (pyarrow.ArrowException, OSError) as error:
            raise damaged(source.name, error) from error
