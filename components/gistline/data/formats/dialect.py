"""The separator and quoting of a delimited file: those under which its rows agree in width."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from statistics import fmean

from gistline.data.cells import word_count

# Commas are commonest inside texts, so on a tie they lose.
_SEPARATORS = "\t;|,"
_QUOTINGS = (('"', None), ('"', "\\"), (None, None), ("'", None), ("'", "\\"), (None, "\\"))


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    quote: str | None = '"'
    escape: str | None = None
    # A space follows every separator, as when the file is typed by hand.
    spaced: bool = False

    def parse(self, lines: Iterable[str], strict: bool = True) -> Iterator[list[str]]:
        # The default of 131,072 is below our own limit, which has the clearer message.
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


def find_dialect(sample: str, least_agreement: float) -> Dialect | None:
    """The best dialect, or None if the sample has only one column."""
    lines = io.StringIO(sample, newline="").readlines()
    best, best_score = None, least_agreement
    for separator in _SEPARATORS:
        holders = [line for line in lines if separator in line]
        if not holders:
            continue
        spaced = fmean(line.count(separator) == line.count(f"{separator} ") for line in holders)
        for dialect in Dialect(separator, spaced=spaced > 0.95).requoted():
            # An unusual quoting must earn its place: one stray quote does not overturn the usual.
            usual = dialect.quote == '"' and not dialect.escape
            # Nor does a separator win that a table's first line, often its header, lacks.
            handicap = (0 if usual else 0.02) + (0 if separator in lines[0] else 0.01)
            if 1 - handicap <= best_score:
                continue  # Even full agreement would lose, so there is no need to parse.
            if (score := _agreement(dialect, lines) - handicap) > best_score:
                best, best_score = dialect, score
    return best


def _agreement(dialect: Dialect, lines: list[str]) -> float:
    """The share of rows that have the commonest width, if that is at least two."""
    rows, faults = [], 0
    reader = dialect.parse(lines)
    while True:
        try:
            rows.append(next(reader))
        except StopIteration:
            break
        except csv.Error as error:
            # The sample may end inside a quoted cell.
            faults += "end of data" not in str(error) or len(rows) < 2
    rows = [row for row in rows if any(row)]
    # Titles have no separator, and should not count against a short table.
    titles = next((index for index, row in enumerate(rows[:6]) if len(row) > 1), 0)
    rows = rows[titles:] if len(rows) > 2 * titles else rows
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    if width < 2 or _is_prose(dialect, rows):
        return 0
    unopened = sum(any(map(_is_quoted, row)) for row in rows)
    return (widths[width] - unopened / 10) / (len(rows) + faults)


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
