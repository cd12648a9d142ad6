"""Where the table starts in a grid of cells, and what its columns are called.

Delimited files and spreadsheets share this: either may have title rows, or no header.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode, multimode
from typing import Any

from gistline.data.cells import cell_text
from gistline.data.exports.qualtrics import count_extra_header_rows
from gistline.data.formats.header import is_header, is_usual_name
from gistline.data.limits import MAX_TITLE_ROWS, check_columns
from gistline.data.names import name_key
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, listed
from gistline.data.table import distinct_names
from gistline.errors import GistlineError

SAMPLE_ROWS = 500


@dataclass(frozen=True)
class Layout:
    """A table's columns, and where its rows begin."""

    columns: list[str]
    unnamed: frozenset[str]
    notes: list[str]
    # Counted from 1. None if there is no header.
    header_row: int | None

    @property
    def skip(self) -> int:
        """How many rows come before the first record. With no header, every row is a record."""
        return self.header_row or 0


def find_layout(name: str, sample: Sequence[Sequence[Any]], options: ReadOptions) -> Layout:
    """The first row that spans the table is its header or its first record."""
    grid = [[cell_text(cell).strip() for cell in row] for row in sample]
    used = [index for index, row in enumerate(grid) if any(row)]
    if not used:
        raise GistlineError(f"{name} is empty.")
    rows = [grid[index] for index in used]
    start = _first_full_row(rows)
    first, below = rows[start], rows[start + 1 :]
    width = mode(map(len, rows[start:]))
    check_columns(name, max(width, len(first)))
    row_names = _lacks_row_numbers(first, below)
    if not _has_header(f"{name}, row {used[start] + 1}", [""] * row_names + first, below, options):
        note = f"{name} has no header, so its first row is data. If it is not, give --header."
        return _layout([""] * width, [note], None)
    header = [""] * row_names + first
    # If some rows are as wide as the header, the wider ones have unquoted separators in them.
    if not any(len(row) == len(header) for row in below):
        header += [""] * (width - len(header))
    notes = [f"{name}: skipped {counted(start, 'title row')} above the table."] if start else []
    return _layout(header, notes, used[start] + 1)


def _layout(header: list[str], notes: list[str], header_row: int | None) -> Layout:
    columns = distinct_names(title or f"column {at}" for at, title in enumerate(header, 1))
    unnamed = frozenset(name for name, title in zip(columns, header, strict=True) if not title)
    return Layout(columns, unnamed, notes, header_row)


def _first_full_row(rows: list[list[str]]) -> int:
    """The index of the first row that reaches as far right as most do, which titles do not."""
    usual_reach = max(multimode(map(_reach, rows)))
    usual_filled = max(multimode(sum(map(bool, row)) for row in rows))
    for index, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        filled = [cell for cell in row if cell]
        if len(filled) == 2 and filled[0].endswith(":") and not filled[1].endswith((":", "?")):
            continue  # A caption and its value, such as "Exported:" and a date.
        if _reach(row) >= usual_reach and len(filled) >= usual_filled / 2:
            return index
        # A header may leave the last columns unnamed.
        names = sum(map(is_usual_name, filled))
        if len(filled) > 1 and (names > len(filled) / 2 or (names and len(filled) > 2)):
            return index
        if _lacks_row_numbers(row, rows[index + 1 :]):
            return index
    return 0


def _reach(row: list[str]) -> int:
    return max((at for at, cell in enumerate(row, 1) if cell), default=0)


def _lacks_row_numbers(row: list[str], below: list[list[str]]) -> bool:
    """Whether this is a header as R writes it, with no cell above the row numbers."""
    numbers = [other[0] for other in below[:2] if len(other) == len(row) + 1 and other[-1]]
    return len(row) > 1 and numbers in (["0", "1"], ["1", "2"])


def _has_header(where: str, row: list[str], below: list[list[str]], options: ReadOptions) -> bool:
    if options.header is not None:
        return options.header
    given = (*options.text, *options.preferred_text, *(options.label or "").split(","))
    wanted = {name_key(name) for name in given if name and not name.isdecimal()}
    if any(name_key(cell[:1000]) in wanted for cell in row) or count_extra_header_rows(row, below):
        return True
    # Below a comment, one usual name is enough to suggest a header.
    enough = any if row[0].startswith("# ") else all
    later = [it for it in below[:5] if len(set(it)) > 1 and enough(map(is_usual_name, it))]
    if later and not any(map(is_usual_name, row)):
        raise GistlineError(
            f"{where} is the first row, but a later row looks like a header ({listed(later[0])}). "
            "Delete the rows above the header, or give --header or --no-header for this row."
        )
    verdict = is_header(row, below)
    if verdict is None:
        raise GistlineError(
            f"{where} could be a header or data ({listed(filter(None, row))}). "
            "Give --header if it names the columns, or --no-header if it is data."
        )
    return verdict
