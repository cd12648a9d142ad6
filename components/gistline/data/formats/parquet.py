"""Parquet, streamed in batches through pyarrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gistline.data.source import Source, damaged
from gistline.data.table import Row, Table, unused_name

_BATCH_ROWS = 4096


def read_parquet(source: Source) -> Table:
    with _open(source) as file:
        schema = file.schema_arrow

    def rows() -> Iterator[Row]:
        number = 0
        with _open(source) as file:
            for batch in file.iter_batches(_BATCH_ROWS):
                for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    number += 1
                    yield number, list(cells)

    types: dict[str, Any] = {}
    for column in schema:
        # A join can leave two columns of one name.
        name = unused_name(column.name, [*types]) if column.name in types else column.name
        types[name] = column.type
    return Table(source.name, "parquet", list(types), rows, types=types)


@contextmanager
def _open(source: Source) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    with source.open_seekable() as stream:
        try:
            yield pyarrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        except (pyarrow.ArrowException, OSError) as error:
            raise damaged(source.name, error) from error
