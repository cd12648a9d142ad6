"""The one shape that every input format is read into."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

# Where the user finds the row (its number, or a file name), and its cells.
Row = tuple[int | str, list[Any]]


@dataclass
class Table:
    """Named columns over rows that are read only when asked for."""

    name: str
    format: str
    columns: list[str]
    # Each call starts again from the first row. A row has one cell for each column.
    rows: Callable[[], Iterable[Row]] = list
    encoding: str | None = None
    # Reading the rows may add to these.
    notes: list[str] = field(default_factory=list)
    # The columns that the file left without a name.
    unnamed: frozenset[str] = frozenset()
    # The file states no schema: a cell has any type, and any row may add to `columns`.
    schemaless: bool = False
    # Columns such as "review.text" that look inside another, and that one's name. Not written out.
    nested: dict[str, str] = field(default_factory=dict)
    # The Arrow type of each column, where the file states them.
    types: dict[str, Any] = field(default_factory=dict)
    # The format itself says that "text" is the text and "label", if present, the label.
    fixed_roles: bool = False
    # It came from a test/ folder, or from a file named test beside one named train.
    held_out: bool = False
    # The separator of a delimited file. None if the file has only one column.
    separator: str | None = None
    # The name of the workbook sheet that was read.
    sheet: str | None = None
    # The header's row number, as a spreadsheet shows it. None if there is no header.
    header_row: int | None = None


def with_columns(table: Table, constants: dict[str, Any]) -> Table:
    """The table with more columns, each of one value. A column that it has already is kept."""
    added = {name: value for name, value in constants.items() if name not in table.columns}
    if not added:
        return table
    if table.schemaless:
        for _ in table.rows():  # Any record may add a column, so find them all first.
            pass
    return replace(
        table,
        columns=[*table.columns, *added],
        rows=lambda: ((row, [*cells, *added.values()]) for row, cells in table.rows()),
        types=table.types | {name: type(value) for name, value in added.items()},
    )


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names in order. A repeat, in any case, becomes the first free of `name_2`, `name_3`..."""
    distinct, taken = [], set()
    repeats: Counter[str] = Counter()
    for name in names:
        candidate, key = name, name.casefold()
        while candidate.casefold() in taken:
            repeats[key] += 1
            candidate = f"{name}_{repeats[key] + 1}"
        taken.add(candidate.casefold())
        distinct.append(candidate)
    return distinct


def unused_names(names: Iterable[str], taken: Sequence[str]) -> list[str]:
    """The `names` for new columns beside those that are `taken`."""
    return distinct_names([*taken, *names])[len(taken) :]
