"""Reads back a sheet in which a person has filled the `correction` column."""

import re
from dataclasses import replace

from gistline.data.atomic import PathLike
from gistline.data.cells import is_blank
from gistline.data.columns import column_question
from gistline.data.dataset import Dataset
from gistline.data.inputs import open_tables
from gistline.data.names import name_key
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted
from gistline.data.read import read_tables
from gistline.data.table import Row, Table

SUGGESTED, CORRECTION, PICKED = ADDED_COLUMNS = ("suggested", "correction", "picked")
"""What `gistline suggest` adds to a row."""


def read_sheet(path: PathLike, reading: ReadOptions) -> tuple[Dataset, int]:
    """The corrected rows with their `SUGGESTED` and `PICKED`, and the number of other rows."""
    # The file may have been saved again, in another encoding and with other columns.
    options = replace(reading, text=(), encoding=None, header=True, ignore_labels=False)
    tables, unfilled = [], 0
    for table in _open(path, options):
        rows = list(table.rows())
        corrected = _corrected_rows(table, rows)
        unfilled += len(rows) - len(corrected)
        if corrected:
            columns = [_name_of(table, position) for position in range(len(table.columns))]
            tables.append(
                replace(
                    table, columns=[*columns, *ADDED_COLUMNS], rows=corrected.__iter__, notes=[]
                )
            )
    if not tables:
        note = f'{path}: "{CORRECTION}" is empty on all {counted(unfilled, "row")}.'
        return Dataset([], [], notes=[note], columns={SUGGESTED: [], PICKED: []}), unfilled
    options = replace(options, label=CORRECTION, keep=(SUGGESTED, PICKED))
    batch, _ = read_tables(tables, replace(options, checked_labels=True, remembered_rules=True))
    return batch, unfilled


def _open(path: PathLike, options: ReadOptions) -> list[Table]:
    """`predict` keeps a workbook's sheets, whereas `suggest` and `audit` write a new one."""
    tables = open_tables(path, replace(options, sheet=None))
    if options.sheet and not all(_positions(table, CORRECTION) for table in tables):
        tables = open_tables(path, options)
    return tables


def _corrected_rows(table: Table, rows: list[Row]) -> list[Row]:
    """Each has three more cells: the last filled one of each of `ADDED_COLUMNS` and its repeats."""
    positions = [_positions(table, name) for name in ADDED_COLUMNS]
    if not _positions(table, CORRECTION):
        raise column_question(table, f'needs a column "{CORRECTION}" for the right labels', None)
    corrected = []
    for row, cells in rows:
        cells = [*cells, *[None] * (len(table.columns) - len(cells))]
        filled = ([cells[at] for at in places if not is_blank(cells[at])] for places in positions)
        guess, correction, mark = (values[-1] if values else None for values in filled)
        if correction is not None:
            corrected.append((row, [*cells, guess, correction, mark]))
    return corrected


def _positions(table: Table, name: str) -> list[int]:
    """Of the column `name` and of its repeats, such as name_2, which later commands added."""
    pattern = re.compile(rf"{name}([_.]\d+)?")
    return [at for at, column in enumerate(table.columns) if pattern.fullmatch(name_key(column))]


def _name_of(table: Table, position: int) -> str:
    """The column's name, changed if one of `ADDED_COLUMNS` is about to take it."""
    name = table.columns[position]
    return f"{name} (as saved)" if name_key(name) in ADDED_COLUMNS else name
