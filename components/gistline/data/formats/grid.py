"""Where the table starts in a grid of cells, and what its columns are called.

Delimited files and spreadsheets share this: either may have title rows, or no header.
"""

from statistics import mode, multimode
from typing import Any

from gistline.data.cells import cell_text
from gistline.data.exports.qualtrics import count_extra_header_rows
from gistline.data.formats.header import is_header, is_usual_name
from gistline.data.limits import MAX_TITLE_ROWS, check_columns
from gistline.data.names import name_key
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, listed
from gistline.data.table import Table, distinct_names
from gistline.errors import GistlineError

SAMPLE_ROWS = 500


def grid_table(name: str, kind: str, sample: list[list[Any]], options: ReadOptions) -> Table:
    """The table that starts with this sample. The caller gives it the rows after `header_row`.

    The first row that spans the table is its header or its first record.
    """
    grid = [[cell_text(cell).strip() for cell in row] for row in sample]
    used = [index for index, row in enumerate(grid) if any(row)]
    if not used:
        raise GistlineError(f"{name} is empty.")
    rows = [grid[index] for index in used]
    start = _first_full_row(rows)
    first, below = rows[start], rows[start + 1 :]
    width = mode(map(len, rows[start:]))
    check_columns(name, max(width, len(first)))
    header = [""] * _lacks_row_numbers(first, below) + first
    table = Table(name, kind, [])
    if _has_header(f"{name}, row {used[start] + 1}", header, below, options):
        table.header_row = used[start] + 1
        # If some rows are as wide as the header, the wider ones have unquoted separators in them.
        if not any(len(row) == len(header) for row in below):
            header += [""] * (width - len(header))
        if start:
            table.notes.append(f"{name}: skipped {counted(start, 'title row')} above the table.")
    else:
        header = [""] * width
        note = f"{name} has no header, so its first row is data. If it is not, give --header."
        table.notes.append(note)
    table.columns = distinct_names(title or f"column {at}" for at, title in enumerate(header, 1))
    table.unnamed = frozenset(table.columns[at] for at, title in enumerate(header) if not title)
    return table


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
            f"{where} comes first, but a later row looks like a header ({listed(later[0])}). "
            "Delete the rows above the header, or give --header or --no-header for this row."
        )
    verdict = is_header(row, below)
    if verdict is None:
        raise GistlineError(
            f"{where} could be a header or data ({listed(filter(None, row))}). "
            "Give --header if it names the columns, or --no-header if it is data."
        )
    return verdict
