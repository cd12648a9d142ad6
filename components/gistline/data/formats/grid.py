"""Where the table starts in a grid of cells, and what its columns are called.

Delimited files and spreadsheets share this: either may have title rows, or no header.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import fmean, mode
from typing import Any

from gistline.data.cells import DATE, NUMBER, cell_text, word_count
from gistline.data.exports.qualtrics import count_extra_header_rows
from gistline.data.labels import label_key
from gistline.data.limits import MAX_COLUMNS
from gistline.data.names import KNOWN_NAMES, name_key
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted
from gistline.data.table import unused_name
from gistline.errors import GistlineError

SAMPLE_ROWS = 500
_MOST_TITLE_ROWS = 20


@dataclass(frozen=True)
class Layout:
    """`skip` rows come before the first row of data."""

    skip: int
    columns: list[str]
    unnamed: frozenset[str]
    notes: list[str]
    header_row: int | None


def find_layout(name: str, sample: Sequence[Sequence[Any]], options: ReadOptions) -> Layout:
    """Find the header, if there is one, below any titles and blank rows."""
    grid = [[cell_text(cell).strip() for cell in row] for row in sample]
    used = [index for index, row in enumerate(grid) if any(row)]
    if not used:
        raise GistlineError(f"{name} is empty.")
    start, has_header = _find_start([grid[index] for index in used], options)
    header = grid[used[start]] if has_header else []
    width = max(len(header), mode(len(grid[index]) for index in used[start:]))
    # Rows that are longer than the header only now and then have unquoted separators in them.
    if header and any(len(grid[index]) == len(header) for index in used[start + 1 :]):
        width = len(header)
    elif width == len(header) + 1 and header and grid[used[start + 1]][0] in ("0", "1"):
        # R leaves the column of row numbers out of its header.
        header = ["", *header] if all(grid[index][-1] for index in used[start:]) else header
    if width > MAX_COLUMNS:
        raise GistlineError(
            f"{name} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep only those that you need."
        )
    columns: list[str] = []
    unnamed = set()
    for number, title in zip_longest(range(1, width + 1), header, fillvalue=""):
        columns.append(unused_name(str(title or f"column {number}"), columns))
        if not title:
            unnamed.add(columns[-1])
    notes = []
    if start:
        notes.append(f"{name}: skipped {counted(start, 'title row')} above the table.")
    if not has_header:
        notes.append(f"{name} has no header, so its first row is data.")
    skip = used[start] + has_header if start or has_header else 0
    return Layout(skip, columns, frozenset(unnamed), notes, skip if has_header else None)


def _find_start(rows: list[list[str]], options: ReadOptions) -> tuple[int, bool]:
    given = (*options.text, *options.preferred_text, options.label or "")
    known = KNOWN_NAMES | {name_key(name) for name in given if name and not name.isdecimal()}
    filled = [sum(map(bool, row)) for row in rows]
    usual = max(Counter(filled).items(), key=lambda item: (item[1], item[0]))[0]
    # pandas leaves the name of its index blank.
    wide = [
        index
        for index, row in enumerate(rows[:_MOST_TITLE_ROWS])
        if filled[index] >= min(usual, max(2, usual / 2)) or (not row[0] and all(row[1:]))
    ]
    first = wide[0] if wide else 0
    if options.header is not False:
        if count_extra_header_rows(rows[0], rows[1:]):
            return 0, True
        for index in wide:
            if _names_columns(rows[index], rows[index + 1 :], known) and (
                index == first or usual > 1 or filled[index] > 1
            ):
                return index, True
    if options.header or (options.header is None and _is_header(rows[first], rows[first + 1 :])):
        return first, True
    # With no header, a short row as wide as the others is data that lacks its label.
    return (0 if len(rows[0]) == len(rows[first]) else first), False


def _names_columns(row: list[str], below: list[list[str]], known: frozenset[str]) -> bool:
    if not any(name_key(cell) in known for cell in row if len(cell) < 200):
        return False
    if all(name_key(cell) in known for cell in row if cell):
        return True
    # A label such as "question" may sit beside a text.
    sentence = any(word_count(cell) > 4 and not cell.endswith("?") for cell in row)
    numbers = sum(map(_is_figure, row)) >= len(row) / 2
    return not (_recurs(row, below) or numbers or (sentence and len(row) == 2))


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    # pandas numbers the columns that it has no names for.
    if len(row) > 1 and row == [str(number) for number in range(len(row))]:
        return True
    if not below or _recurs(row, below) or any(map(_is_figure, row)):
        return False
    columns = [[cell for cell in column if cell] for column in zip_longest(*below, fillvalue="")]
    pairs = [(title, cells) for title, cells in zip(row, columns, strict=False) if title and cells]
    if any(all(map(_is_figure, cells)) for _, cells in pairs):
        return True
    # A survey's columns are named by its questions.
    if len(pairs) > 1 and all(title.endswith("?") for title, _ in pairs):
        return True
    counts = [Counter(cells).values() for _, cells in pairs]
    if any(len(count) <= 10 and min(count) >= 3 for count in counts):
        return True
    named = all(word_count(title) <= 3 and title[-1] not in ".!。！" for title, _ in pairs)
    stands_out = any(fmean(map(len, cells)) > 2 * len(title) for title, cells in pairs)
    return named and stands_out


def _recurs(row: list[str], below: list[list[str]]) -> bool:
    """Whether a cell appears again in its column, as a label does and a name does not."""
    keys = [label_key(cell[:100]) for cell in row]
    return any(
        key and key == label_key(cell[:100])
        for other in below
        if other != row
        for key, cell in zip(keys, other, strict=False)
    )


def _is_figure(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or DATE.fullmatch(cell))
