"""Excel workbooks, written a row at a time. A string is always a string, never a formula."""

import datetime
import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from gistline.data.cells import cell_text
from gistline.data.writers import WriteRows
from gistline.errors import GistlineError

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
# Excel keeps 15 digits of a number, so a longer id is written as text.
_LARGEST_EXACT = 10**15
_ADVICE = "Write .csv, .jsonl or .parquet instead."


@contextmanager
def excel_writer(stream: IO[bytes], columns: list[str], notes: list[str]) -> Iterator[WriteRows]:
    import xlsxwriter

    if len(columns) > MAX_COLUMNS:
        raise GistlineError(f"Excel holds at most {MAX_COLUMNS:,} columns. {_ADVICE}")
    with tempfile.TemporaryDirectory(prefix="gistline-", ignore_cleanup_errors=True) as scratch:
        settings = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
        book = xlsxwriter.Workbook(stream, {**settings, "tmpdir": scratch})
        sheets = _Sheets(book, columns)
        try:
            yield sheets.write
        except BaseException:
            # Closing is the only way to release the library's scratch files.
            with suppress(Exception):
                book.close()
            raise
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise OSError(str(error)) from error
    if (count := len(book.worksheets())) > 1:
        notes.append(f"A sheet holds {MAX_ROWS:,} rows, so the output runs over {count} sheets.")


class _Sheets:
    """Rows under a header, going on to a new sheet when one is full."""

    def __init__(self, book: Any, columns: list[str]) -> None:
        self._book, self._columns = book, columns
        self._date_formats = {
            datetime.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime.time: book.add_format({"num_format": "hh:mm:ss"}),
            datetime.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        self._start_sheet()

    def write(self, rows: list[list[Any]]) -> None:
        for row in rows:
            if self._row == MAX_ROWS:
                self._start_sheet()
            for column, cell in enumerate(row):
                self._write_cell(column, cell)
            self._row += 1

    def _start_sheet(self) -> None:
        self._sheet, self._row = self._book.add_worksheet(), 0
        self._sheet.freeze_panes(1, 0)
        self.write([self._columns])

    def _write_cell(self, column: int, cell: Any) -> None:
        if isinstance(cell, bool):
            self._sheet.write_boolean(self._row, column, cell)
        elif (isinstance(cell, int) and abs(cell) < _LARGEST_EXACT) or (
            isinstance(cell, float) and math.isfinite(cell)
        ):
            self._sheet.write_number(self._row, column, cell)
        elif type(cell) in self._date_formats:
            self._sheet.write_datetime(self._row, column, cell, self._date_formats[type(cell)])
        elif text := cell_text(cell):
            self._write_text(column, text.encode(errors="replace").decode())

    def _write_text(self, column: int, text: str) -> None:
        if len(text) > MAX_CELL_CHARACTERS:
            raise GistlineError(
                f'Row {self._row + 1} has {len(text):,} characters in "{self._columns[column]}", '
                f"and an Excel cell holds {MAX_CELL_CHARACTERS:,}. {_ADVICE}"
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup, and write it unescaped.
            self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(self._row, column, text)
