"""CSV and TSV in UTF-8."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from gistline.data.cells import cell_text
from gistline.data.phrases import counted
from gistline.data.writers import WriteRows

# A spreadsheet takes a cell that starts with =, + or - for a formula, and an @ for the start of one
# if a function call or a link to another program follows.
_FORMULA = re.compile(r"\s*([-+=]|@([\w.]+\s+\(|.*\w\(|[^|]*\|.*!))", re.DOTALL)
_FORMULA_STARTS = frozenset("=+-@ \t\r\n")
# These start with a sign but are not run: a number, signs alone, and a phone number in which a
# space or a bracket separates two digits, since that is not valid arithmetic.
_HARMLESS = re.compile(r"[-+][$€£]?[\d.,]+([eE][-+]?\d+)?%?|[-+ ]+|(?=.*\d[ ()]+\d)\+[-\d ()./]+")


@contextmanager
def delimited_writer(
    stream: IO[bytes], columns: list[str], separator: str, notes: list[str]
) -> Iterator[WriteRows]:
    """Write the header and rows, with a ' before each cell that would run as a formula."""
    guarded = 0

    # This is faster than the csv module on long texts.
    def field(cell: Any) -> str:
        nonlocal guarded
        text = cell if type(cell) is str else cell_text(cell)
        if (
            text[:1] in _FORMULA_STARTS
            and _FORMULA.match(text)
            and not _HARMLESS.fullmatch(text.strip())
        ):
            guarded += 1
            text = f"'{text}"
        if '"' in text:
            return '"' + text.replace('"', '""') + '"'
        return f'"{text}"' if separator in text or "\n" in text or "\r" in text else text

    def write(rows: list[list[Any]]) -> None:
        lines = [(separator.join(map(field, row)) + "\n").encode(errors="replace") for row in rows]
        stream.write(b"".join(lines))

    write([columns])
    yield write
    if guarded:
        notes.append(
            f"Put ' before {counted(guarded, 'cell')} that a spreadsheet would run as a formula. "
            "Excel, JSON Lines and Parquet outputs keep them unchanged."
        )
