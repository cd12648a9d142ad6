"""One sheet of an Excel or OpenDocument workbook, through calamine."""

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any
from xml.etree.ElementTree import ParseError

from gistline.data.formats.grid import SAMPLE_ROWS, grid_table
from gistline.data.formats.ods import merged_ranges
from gistline.data.limits import MAX_SHEET_CELLS
from gistline.data.names import name_key
from gistline.data.options import ReadOptions
from gistline.data.phrases import listed
from gistline.data.source import Source, damaged
from gistline.data.table import Row, Table
from gistline.errors import GistlineError


def read_spreadsheet(source: Source, options: ReadOptions) -> Table:
    """The table on one sheet, with each cell in the type that the workbook stores."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        with source.open_seekable() as stream:
            is_ods = zipfile.is_zipfile(stream) and zipfile.Path(stream, "content.xml").exists()
            stream.seek(0)
            book = CalamineWorkbook.from_filelike(stream)
            # calamine refuses to look for merged cells in ODS.
            load = partial(book.get_sheet_by_name, load_merged_cells=not is_ods)
            sheet = _choose_sheet(source.name, book, load, options.sheet)
            merged = merged_ranges(stream, sheet.name) if is_ods else sheet.merged_cell_ranges
        grid = sheet.to_python(skip_empty_area=False)
    except PasswordError as error:
        raise GistlineError(f"{source.name} has a password. Save a copy without one.") from error
    except (CalamineError, ParseError) as error:
        if "Cell limit exceeded" in str(error):
            raise GistlineError(
                f"{source.name} has a sheet that spans more than {MAX_SHEET_CELLS:,} cells, "
                "usually because of a stray cell far from the table. In Excel, Ctrl+End goes to "
                "it. Delete it, or save the table as CSV."
            ) from error
        raise damaged(source.name, error) from error
    table = grid_table(source.name, "ods" if is_ods else "excel", grid[:SAMPLE_ROWS], options)
    skip = table.header_row or 0
    # A cell merged down several rows shows in them all, but only the first one stores it.
    for (top, left), (bottom, _) in merged or ():
        if skip <= top < len(grid) and left < len(grid[top]):
            for cells in grid[top + 1 : bottom + 1]:
                cells[left] = grid[top][left]
    if len(book.sheet_names) > 1 and not options.sheet:
        table.notes.append(
            f'{source.name}: read the sheet "{sheet.name}" of {listed(book.sheet_names, 12)}. '
            "Choose another with --sheet."
        )

    def rows() -> Iterator[Row]:
        for number, cells in enumerate(grid[skip:], skip + 1):
            yield number, list(map(_as_typed, cells))

    return replace(table, rows=rows, schemaless=True, sheet=sheet.name)


def _choose_sheet(name: str, book: Any, load: Callable[[str], Any], wanted: str | None) -> Any:
    """The sheet asked for, or else the longest visible one, to pass over a cover sheet."""
    from python_calamine import SheetVisibleEnum

    if wanted is None:
        visible = [it.name for it in book.sheets_metadata if it.visible == SheetVisibleEnum.Visible]
        return max(map(load, visible or book.sheet_names), key=lambda sheet: sheet.height)
    for title in book.sheet_names:
        if name_key(title) == name_key(wanted):
            return load(title)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(book.sheet_names):
        return load(book.sheet_names[int(wanted) - 1])
    raise GistlineError(
        f'{name} has no sheet "{wanted}". Its sheets are {listed(book.sheet_names, 30)}. '
        "Choose one with --sheet."
    )


def _as_typed(cell: Any) -> Any:
    # A workbook stores the 5 that was typed as 5.0.
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return None if cell == "" else cell
