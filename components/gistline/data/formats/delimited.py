"""CSV and TSV, streamed through the C parser. Every cell stays the string that was typed."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO

from gistline.data.decoding import TextSource
from gistline.data.formats.dialect import Dialect
from gistline.data.formats.grid import SAMPLE_ROWS, find_layout
from gistline.data.options import ReadOptions
from gistline.data.phrases import rows_named
from gistline.data.table import Row, Table
from gistline.errors import GistlineError


def read_delimited(text: TextSource, dialect: Dialect, options: ReadOptions) -> Table:
    with text.open() as stream:
        sample = list(islice(_records(text.name, stream, dialect, []), SAMPLE_ROWS))
    layout = find_layout(text.name, sample, options)
    width = len(layout.columns)
    whole = [cells for cells in sample[layout.skip :] if len(cells) == width]
    longest = max(range(width), key=lambda column: sum(len(cells[column]) for cells in whole))

    def rows() -> Iterator[Row]:
        rejoined: list[int] = []
        strays: list[int] = []
        with text.open() as stream:
            records = enumerate(_records(text.name, stream, dialect, strays), 1)
            for number, cells in islice(records, layout.skip, None):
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
            layout.notes.append(
                f"{text.name} has too many cells in {rows_named(rejoined)}. They were taken as "
                f'unquoted separators in "{layout.columns[longest]}".'
            )
        if strays:
            layout.notes.append(
                f"{text.name} has a stray quote in {rows_named(strays)}. The lines up to the next "
                "quote look like rows, so they were read as rows and not as one cell."
            )

    kind = "tsv" if dialect.separator == "\t" else "csv"
    return Table(
        text.name,
        kind,
        layout.columns,
        rows,
        text.encoding,
        layout.notes,
        layout.unnamed,
        separator=dialect.separator if width > 1 else None,
        header_row=layout.header_row,
    )


def _records(
    name: str, stream: IO[str], dialect: Dialect, strays: list[int]
) -> Iterator[list[str]]:
    """Parse strictly, so that a stray quote never swallows the rows after it unnoticed.

    `strays` gains the rows where such a quote opens and a later one happens to close it.
    """
    held: list[str] = []

    def lines() -> Iterator[str]:
        for line in stream:
            held.append(line)
            yield line

    reader = dialect.parse(lines())
    number = width = 0
    while True:
        try:
            for cells in reader:
                if len(held) > 2 and _are_rows(held, dialect, len(cells)):
                    strays.append(number + 1)
                    repaired = list(replace(dialect, quote=None).parse(held))
                    break
                held.clear()
                number += 1
                width = len(cells) or width
                yield cells
            else:
                return
        except csv.Error as error:
            cut_short = "end of data" in str(error) and not held[-1].endswith(("\n", "\r"))
            repaired = [] if cut_short else _reparse(held, dialect, width)
            if not repaired:
                raise GistlineError(
                    f"{name}, row {number + 1}: a quote opens a cell and does not close it. "
                    "If the file is not cut short, close the quote or double it."
                ) from error
        held.clear()
        number += len(repaired)
        yield from repaired


def _are_rows(lines: list[str], dialect: Dialect, width: int) -> bool:
    """Whether each line of one quoted record is a whole row, and not prose or figures."""
    separator = dialect.separator
    return width > 1 and all(
        line.count(separator) == width - 1
        and (dialect.spaced or f"{separator} " not in line)
        and not line.rstrip(' "\r\n').endswith(separator)
        and any(map(str.isalpha, line))
        for line in lines
    )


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
