"""The separator and quoting of a delimited file: those under which its rows agree in width."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from statistics import fmean

from gistline.data.cells import word_count
from gistline.data.formats.header import is_usual_name
from gistline.data.limits import MAX_TITLE_ROWS

# Commas are commonest inside texts, so on a tie they lose.
_SEPARATORS = "\t;|,"
_QUOTINGS = (('"', None), ('"', "\\"), (None, None), ("'", None), ("'", "\\"), (None, "\\"))


@dataclass(frozen=True)
class Dialect:
    """How a file separates and quotes its cells. The default is standard CSV."""

    separator: str = ","
    quote: str | None = '"'
    escape: str | None = None
    # A space follows every separator, as when the file is typed by hand.
    spaced: bool = False

    def parse(self, lines: Iterable[str], strict: bool = True) -> Iterator[list[str]]:
        """The records in these lines. If `strict`, bad quoting raises `csv.Error`."""
        # The csv module refuses cells over 131,072 characters unless told otherwise.
        csv.field_size_limit(2**31 - 1)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.spaced,
            strict=strict,
        )

    def requoted(self) -> list["Dialect"]:
        """This separator with each way of quoting, the commonest first."""
        return [replace(self, quote=quote, escape=escape) for quote, escape in _QUOTINGS]


# Quotes are honoured, and the separator is a control character that prose does not have.
ONE_COLUMN = Dialect("\x1f")


def find_dialect(sample: str, suffix: str) -> Dialect | None:
    """The dialect of a file with this start and extension. None if it is plain lines of text."""
    lines = io.StringIO(sample.lstrip("\r\n"), newline="").readlines()
    declared = suffix in (".csv", ".tsv", ".tab")
    standard = [_standard(separator, lines) for separator in _SEPARATORS]
    widths = {dialect: _valid_width(dialect, lines) for dialect in standard}
    if valid := [dialect for dialect in standard if widths[dialect] > 1]:
        return valid[0]
    # The file is not a valid table of several columns: it has one column, titles or faults.
    named = is_usual_name(lines[0].strip().strip('"'))
    expected = standard[0 if suffix in (".tsv", ".tab") else -1]
    one_column = widths[expected] == 1
    others = [dialect for dialect in standard if not (one_column and dialect == expected)]
    best = _best_fit(others, lines, 0.5 if declared and not one_column else 0.85)
    if best and named:
        # "Reviews" is the title of a table only if a header or a blank line comes next.
        second = next(best.parse(lines[1:2], strict=False), [])
        headed = sum(map(is_usual_name, second)) > (len(second) / 2 if one_column else 0)
        return best if headed or not any(second) else ONE_COLUMN
    if best or not (declared or named):
        return best
    ragged = not one_column and expected.separator in lines[0] and not expected.spaced
    return expected if ragged else ONE_COLUMN


def _standard(separator: str, lines: list[str]) -> Dialect:
    """This separator with double quotes, and with a space after it if it always has one."""
    spaced = [
        line.count(separator) == line.count(f"{separator} ") for line in lines if separator in line
    ]
    return Dialect(separator, spaced=bool(spaced) and spaced[0] and fmean(spaced) > 0.95)


def _valid_width(dialect: Dialect, lines: list[str]) -> int:
    """The number of columns if the lines are a valid table in this dialect, and otherwise 0."""
    rows, faults = _parse(dialect, lines)
    if faults or len(set(map(len, rows))) != 1:
        return 0
    width = len(rows[0])
    single_quoted = any(cell.startswith("'") and _is_quoted(cell) for cell in rows[0])
    return 0 if width > 1 and (single_quoted or _is_prose(dialect, rows)) else width


def _best_fit(dialects: list[Dialect], lines: list[str], least_agreement: float) -> Dialect | None:
    """The separator and quoting under which the most rows agree in width, if enough do."""
    best, best_score = None, least_agreement
    for standard in dialects:
        if not any(standard.separator in line for line in lines):
            continue
        for dialect in standard.requoted():
            # On a near tie, prefer standard quoting, and a separator that the first line has.
            handicap = 0.02 * (dialect != standard) + 0.01 * (dialect.separator not in lines[0])
            if 1 - handicap <= best_score:
                continue  # Even full agreement would lose, so there is no need to parse.
            if (score := _agreement(dialect, lines) - handicap) > best_score:
                best, best_score = dialect, score
    return best


def _parse(dialect: Dialect, lines: list[str]) -> tuple[list[list[str]], int]:
    """The rows that are not blank, and the number of records with bad quoting."""
    rows: list[list[str]] = []
    faults = 0
    reader = dialect.parse(lines)
    while True:
        try:
            if any(row := next(reader)):
                rows.append(row)
        except StopIteration:
            return rows, faults
        except csv.Error as error:
            # The sample may end inside a quoted cell.
            faults += "end of data" not in str(error) or not rows


def _agreement(dialect: Dialect, lines: list[str]) -> float:
    """The share of rows that have the commonest width, if that is at least two."""
    rows, faults = _parse(dialect, lines)
    # Titles have no separator, and should not count against a short table.
    titles = next((at for at, row in enumerate(rows[: MAX_TITLE_ROWS + 1]) if len(row) > 1), 0)
    rows = rows[titles:] if len(rows) > 2 * titles else rows
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    if width < 2 or _is_prose(dialect, rows):
        return 0
    # Quotes that are still around a cell suggest another way of quoting.
    still_quoted = sum(any(map(_is_quoted, row)) for row in rows)
    return (widths[width] - still_quoted / 10) / (len(rows) + faults)


def _is_quoted(cell: str) -> bool:
    return len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\""


def _is_prose(dialect: Dialect, rows: list[list[str]]) -> bool:
    """Whether the separators are only the punctuation of sentences."""
    if not dialect.spaced or dialect.separator not in ",;":
        return False
    if len(rows) == 1:
        return True
    ends = [[row[0] for row in rows], [row[-1] for row in rows]]
    return all(
        len(set(cells)) > 0.7 * len(cells) and fmean(map(word_count, cells)) > 1.2 for cells in ends
    )
