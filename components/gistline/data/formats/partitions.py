"""The columns that pandas, Spark and Dask store as folder names, such as `label=pos/`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from gistline.data.table import Row, Table

_MISSING = "__HIVE_DEFAULT_PARTITION__"
_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,17}")


def add_partition_columns(tables: list[Table], folders: list[tuple[str, ...]]) -> list[Table]:
    """Give each table a column for each `name=value` among the folders above it."""
    partitions = [
        {
            unquote(name): None if value == _MISSING else unquote(value)
            for name, equals, value in (folder.partition("=") for folder in path)
            if name and equals
        }
        for path in folders
    ]
    # A folder's name has no type, so a column is text unless all its values are whole numbers.
    textual = {
        name
        for partition in partitions
        for name, value in partition.items()
        if value is not None and not _WHOLE_NUMBER.fullmatch(value)
    }
    return [
        _extended(table, partition, textual) if partition else table
        for table, partition in zip(tables, partitions, strict=True)
    ]


def _extended(table: Table, partition: dict[str, str | None], textual: set[str]) -> Table:
    added: dict[str, Any] = {
        name: value if name in textual or value is None else int(value)
        for name, value in partition.items()
        if name not in table.columns
    }
    if table.schemaless:
        for _ in table.rows():  # Any record may add a column, so find them all first.
            pass

    def rows() -> Iterator[Row]:
        for number, cells in table.rows():
            yield number, [*cells, *added.values()]

    types = table.types | {name: str if name in textual else int for name in added}
    return replace(table, columns=[*table.columns, *added], rows=rows, types=types)
