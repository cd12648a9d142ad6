"""Parquet, one row group a batch. A column keeps its type, or is text if it has several."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any

import pyarrow
import pyarrow.parquet

from gistline.data.cells import Category, PreciseTime, cell_text
from gistline.data.writers import WriteRows
from gistline.errors import GistlineError


@contextmanager
def parquet_writer(
    stream: IO[bytes], columns: list[str], types: Mapping[str, set[Any]]
) -> Iterator[WriteRows]:
    """Columns that `types` lacks take their type from the first batch."""
    writer = None

    def write(rows: list[list[Any]]) -> None:
        nonlocal writer
        values = list(zip(*rows, strict=True)) or [()] * len(columns)
        if writer is None:
            schema = pyarrow.schema(
                (name, _declared(types[name]) if name in types else _inferred(cells))
                for name, cells in zip(columns, values, strict=True)
            )
            writer = stack.enter_context(pyarrow.parquet.ParquetWriter(stream, schema))
        arrays = [_array(*pair) for pair in zip(writer.schema, values, strict=True)]
        writer.write_table(pyarrow.Table.from_arrays(arrays, schema=writer.schema))

    with ExitStack() as stack:
        yield write
        if writer is None:
            write([])


def _declared(kinds: set[Any]) -> Any:
    if kinds == {int, float}:
        return pyarrow.float64()
    kind = next(iter(kinds)) if len(kinds) == 1 else str
    if isinstance(kind, pyarrow.DataType):
        return kind
    return {
        bool: pyarrow.bool_(),
        int: pyarrow.int64(),
        float: pyarrow.float64(),
        datetime.date: pyarrow.date32(),
        datetime.datetime: pyarrow.timestamp("us"),
    }.get(kind, pyarrow.string())


def _inferred(cells: Sequence[Any]) -> Any:
    kinds = set(map(type, cells)) - {type(None)}
    return pyarrow.list_(pyarrow.string()) if kinds & {list, tuple} else _declared(kinds)


def _array(column: Any, cells: Sequence[Any]) -> Any:
    if column.type == pyarrow.string():
        cells = [it if it is None else cell_text(it).encode(errors="replace") for it in cells]
    elif pyarrow.types.is_temporal(column.type):
        cells = [cell.nanoseconds if isinstance(cell, PreciseTime) else cell for cell in cells]
    try:
        if pyarrow.types.is_dictionary(column.type):
            return _categorical(column.type, cells)
        return pyarrow.array(cells, column.type)
    except (pyarrow.ArrowException, OverflowError) as error:
        raise GistlineError(
            f'The column "{column.name}" has a value that Parquet cannot hold as {column.type}. '
            "Write .csv or .jsonl instead."
        ) from error


def _categorical(kind: Any, cells: Sequence[Any]) -> Any:
    """Keep the categories in the input's order, and not in the order of the rows."""
    orders = (cell.order.to_pylist() for cell in cells if isinstance(cell, Category))
    order: list[Any] = next(orders, [])
    categories = dict.fromkeys(name for name in (*order, *cells) if name is not None)
    positions = {name: at for at, name in enumerate(categories)}
    return pyarrow.DictionaryArray.from_arrays(
        pyarrow.array(map(positions.get, cells), kind.index_type),
        pyarrow.array(list(categories), kind.value_type),
        ordered=kind.ordered,
    )
