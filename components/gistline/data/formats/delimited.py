"""CSV and TSV, streamed through the C parser. Every cell stays the string that was typed."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from gistline.data.decoding import TextSource
from gistline.data.formats.dialect import Dialect
from gistline.data.formats.grid import SAMPLE_ROWS, grid_table
from gistline.data.options import ReadOptions
from gistline.data.phrases import rows_named
from gistline.data.table import Row, Table
from gistline.errors import GistlineError


def read_delimited(text: TextSource, dialect: Dialect, options: ReadOptions) -> Table:
    """A table with a row for each record. Only a record that is not valid is repaired."""
    sample = list(islice(_records(text, dialect, []), SAMPLE_ROWS))
    table = grid_table(text.name, "tsv" if dialect.separator == "\t" else "csv", sample, options)
    width, skip = len(table.columns), table.header_row or 0
    whole = [cells for cells in sample[skip:] if len(cells) == width]
    longest = max(range(width), key=lambda column: sum(len(cells[column]) for cells in whole))

    def rows() -> Iterator[Row]:
        rejoined: list[int] = []
        suspects: list[int] = []
        records = enumerate(_records(text, dialect, suspects), 1)
        for number, cells in islice(records, skip, None):
            while len(cells) > width and not cells[-1].strip():
                cells.pop()
            if len(cells) > width:
                # Only prose has separators in it, so the surplus belongs to the longest column.
                pieces = slice(longest, longest + len(cells) - width + 1)
                cells[pieces] = [(dialect.separator + " " * dialect.spaced).join(cells[pieces])]
                rejoined.append(number)
            elif len(cells) < width:
                cells += [""] * (width - len(cells))
            yield number, cells
        if rejoined and width > 1:
            table.notes.append(
                f"{text.name} has too many cells in {rows_named(rejoined)}. They were taken as "
                f'unquoted separators in "{table.columns[longest]}".'
            )
        if suspects:
            table.notes.append(
                f"{text.name} has a quoted cell whose lines look like rows in "
                f"{rows_named(suspects)}. It was read as one cell. If they are rows, remove or "
                "double the stray quotes."
            )

    return replace(table, rows=rows, separator=dialect.separator if width > 1 else None)


def _records(text: TextSource, dialect: Dialect, suspects: list[int]) -> Iterator[list[str]]:
    """Parse strictly, and parse again in other ways only the lines that this rejects.

    `suspects` gains the number of each valid record that may be several joined by stray quotes.
    """
    held: list[str] = []

    def lines() -> Iterator[str]:
        for line in text.lines():
            held.append(line)
            yield line

    reader = dialect.parse(lines())
    number = width = 0
    while True:
        try:
            for cells in reader:
                if len(held) > 3 and _look_like_rows(held, dialect, len(cells)):
                    suspects.append(number + 1)
                held.clear()
                number += 1
                width = len(cells) or width
                yield cells
            return
        except csv.Error as error:
            cut_short = "end of data" in str(error) and not held[-1].endswith(("\n", "\r"))
            repaired = [] if cut_short else _reparse(held, dialect, width)
            if not repaired:
                raise GistlineError(
                    f"{text.name}, row {number + 1}: a quote opens a cell and does not close it. "
                    "If the file is not cut short, close the quote or double it."
                ) from error
        held.clear()
        number += len(repaired)
        yield from repaired


def _look_like_rows(lines: list[str], dialect: Dialect, width: int) -> bool:
    return width > 1 and all(line.count(dialect.separator) == width - 1 for line in lines)


def _reparse(lines: list[str], dialect: Dialect, width: int) -> list[list[str]]:
    """Read badly quoted lines in the first way that makes them as wide as the row before."""
    attempts = [(other, True) for other in dialect.requoted()] + [(dialect, False)]
    for other, strict in attempts:
        try:
            rows = list(other.parse(lines, strict))
        except csv.Error:
            continue
        fits = all(len(cells) == width or not cells or width < 2 for cells in rows)
        if fits and (strict or len(lines) == 1):
            return rows
    return []
