"""New Excel workbooks, written a row at a time. A string is always a string, never a formula."""

import datetime
import math
import re
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO, Any

import xlsxwriter

from gistline.data.cells import cell_text
from gistline.data.limits import MAX_COLUMNS
from gistline.data.writers import WriteRows
from gistline.errors import GistlineError

MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767
# Excel keeps 15 digits of a number.
_MAX_DIGITS = 15
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(?:([.,])([0-9]+))?")
# Column widths are in characters, and are measured on the first rows.
_NARROWEST, _WIDEST, _MEASURED_ROWS = 8, 60, 200
# Excel has no earlier dates.
_FIRST_YEAR = 1900
HEADER_STYLE: dict[str, Any] = {"bold": True, "bg_color": "#E8EEF7", "bottom": 1}
_ADVICE = "Write .csv, .jsonl or .parquet instead."


@contextmanager
def excel_writer(
    stream: IO[bytes],
    columns: list[str],
    notes: list[str],
    decimal_mark: str | None = None,
    choices: Mapping[str, Sequence[str]] | None = None,
) -> Iterator[WriteRows]:
    """Write a sheet with a styled and frozen header, a filter, and columns of fitting widths.

    decimal_mark: For rows from a file in which every cell is text. Its numbers become numbers.
    choices: For some columns, the values of a drop-down list. Any other value may be typed.
    """
    if len(columns) > MAX_COLUMNS:
        raise GistlineError(f"Excel holds at most {MAX_COLUMNS:,} columns. {_ADVICE}")
    with new_workbook(stream) as book:
        sheets = Sheets(book, columns, decimal_mark)
        yield sheets.write
        sheets.finish_sheet()
        count = len(book.worksheets())
        sheets.offer(choices or {})
    if count > 1:
        notes.append(f"A sheet holds {MAX_ROWS:,} rows, so the output runs over {count} sheets.")


@contextmanager
def new_workbook(stream: IO[bytes]) -> Iterator[Any]:
    """An XlsxWriter workbook that keeps little in memory, so rows must be written in order."""
    with tempfile.TemporaryDirectory(prefix="gistline-", ignore_cleanup_errors=True) as scratch:
        settings = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
        book = xlsxwriter.Workbook(stream, {**settings, "tmpdir": scratch})
        try:
            yield book
        except BaseException:
            # Closing is the only way to release the library's scratch files.
            with suppress(Exception):
                book.close()
            raise
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise OSError(str(error)) from error


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Write a cell that is text, whatever it looks like."""
    text, styles = text.encode(errors="replace").decode(), [style] if style else []
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *styles)
    else:
        sheet.write_string(row, column, text, *styles)


def as_number(text: str, decimal_mark: str = ".") -> tuple[float, int] | None:
    """The number and its count of decimals, if Excel can show it as typed. None for 007 or 1e5."""
    match = _PLAIN_NUMBER.fullmatch(text)
    if not match or match[2] not in (None, decimal_mark):
        return None
    whole, decimals = match[1], match[3] or ""
    if len(whole + decimals) > _MAX_DIGITS:
        return None
    value = float(text.replace(",", "."))
    return None if value == 0 and text[0] == "-" else (value, len(decimals))


def column_width(cells: Iterable[Any]) -> int:
    """A width that shows the first cells of a column, and leaves room for a filter's button."""
    texts = [cell_text(cell)[:_WIDEST] for cell in islice(cells, _MEASURED_ROWS)]
    widths = [sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text) for text in texts]
    return min(max(_NARROWEST, max(widths) + 4), _WIDEST)


class Sheets:
    """Rows under a header, going on to a new sheet when one is full."""

    def __init__(
        self, book: Any, columns: list[str], decimal_mark: str | None, name: str = ""
    ) -> None:
        """`name` is that of the first sheet."""
        self._book, self._columns, self._decimal_mark = book, columns, decimal_mark
        self._first_rows: list[list[Any]] = [columns]
        self._header_format = book.add_format(HEADER_STYLE)
        # By the count of decimals, so that 1.50 still shows as 1.50.
        self._number_formats = [
            book.add_format({"num_format": f"{0:.{decimals}f}"}) for decimals in range(_MAX_DIGITS)
        ]
        self._date_formats = {
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.time: book.add_format({"num_format": "hh:mm:ss"}),
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        self._start_sheet(name)

    def write(self, rows: list[list[Any]]) -> None:
        """Add these rows below the earlier ones."""
        self._first_rows += rows[: _MEASURED_ROWS - len(self._first_rows)]
        for row in rows:
            if self._row == MAX_ROWS:
                self.finish_sheet()
                self._start_sheet()
            for column, cell in enumerate(row):
                self._write_cell(column, cell)
            self._row += 1

    def finish_sheet(self) -> None:
        """Set the filter and the widths, which depend on the rows."""
        self._sheet.autofilter(0, 0, self._row - 1, len(self._columns) - 1)
        for column, cells in enumerate(zip(*self._first_rows, strict=True)):
            self._sheet.set_column(column, column, column_width(cells))

    def offer(self, choices: Mapping[str, Sequence[str]]) -> None:
        """Add the drop-downs. Their values go on hidden sheets, where they may be many."""
        for name, values in choices.items():
            if values and self._row > 1:
                listing, column = self._book.add_worksheet(), self._columns.index(name)
                listing.hide()
                for row, value in enumerate(values):
                    listing.write_string(row, 0, value)
                source = f"={listing.name}!$A$1:$A${len(values)}"
                rule = {"validate": "list", "source": source, "show_error": False}
                self._sheet.data_validation(1, column, self._row - 1, column, rule)
                self._sheet.set_column(column, column, column_width([name, *values]))

    def _start_sheet(self, name: str = "") -> None:
        self._sheet, self._row = self._book.add_worksheet(name or None), 0
        self._sheet.freeze_panes(1, 0)
        for column, name in enumerate(self._columns):
            self._write_text(column, name, self._header_format)
        self._row = 1

    def _write_cell(self, column: int, cell: Any) -> None:
        mark = self._decimal_mark
        if isinstance(cell, bool):
            self._sheet.write_boolean(self._row, column, cell)
        elif (isinstance(cell, int) and abs(cell) < 10**_MAX_DIGITS) or (
            isinstance(cell, float) and math.isfinite(cell)
        ):
            self._sheet.write_number(self._row, column, cell)
        elif type(cell) in self._date_formats and getattr(cell, "year", _FIRST_YEAR) >= _FIRST_YEAR:
            self._sheet.write_datetime(self._row, column, cell, self._date_formats[type(cell)])
        elif mark and isinstance(cell, str) and (number := as_number(cell, mark)):
            self._sheet.write_number(self._row, column, number[0], self._number_formats[number[1]])
        elif text := cell_text(cell):
            self._write_text(column, text)

    def _write_text(self, column: int, text: str, *style: Any) -> None:
        if len(text) > MAX_CELL_CHARACTERS:
            raise GistlineError(
                f'Row {self._row + 1} has {len(text):,} characters in "{self._columns[column]}", '
                f"and an Excel cell holds {MAX_CELL_CHARACTERS:,}. {_ADVICE}"
            )
        write_text(self._sheet, self._row, column, text, *style)
