"""The columns that pandas, Spark and Dask store as folder names, such as `label=pos/`."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

_MISSING = "__HIVE_DEFAULT_PARTITION__"
_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,17}")


def partition_values(paths: Iterable[tuple[str, ...]]) -> list[dict[str, str | int | None]]:
    """For each file, the values that the `name=value` folders above it give."""
    partitions = [
        {
            unquote(name): None if value == _MISSING else unquote(value)
            for name, equals, value in (folder.partition("=") for folder in path[:-1])
            if name and equals
        }
        for path in paths
    ]
    # A folder's name has no type, so a column is text unless all its values are whole numbers.
    textual = {
        name
        for partition in partitions
        for name, value in partition.items()
        if value is not None and not _WHOLE_NUMBER.fullmatch(value)
    }
    return [
        {name: it if name in textual or it is None else int(it) for name, it in partition.items()}
        for partition in partitions
    ]
