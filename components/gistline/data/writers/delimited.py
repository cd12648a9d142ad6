"""CSV and TSV in UTF-8."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from gistline.data.cells import cell_text
from gistline.data.phrases import counted
from gistline.data.writers import WriteRows

# A sign or an @ alone is left as typed (-1, @name); with a call or a link after it, it could run.
_FORMULA = re.compile(r"[\t\r]*(=|[-+@][\w.+\-*/=]*[(|])")
_FORMULA_STARTS = frozenset("=+-@\t\r")


@contextmanager
def delimited_writer(
    stream: IO[bytes], columns: list[str], separator: str, notes: list[str]
) -> Iterator[WriteRows]:
    guarded = 0

    # The csv module looks at each character in turn, where these searches run at memory speed.
    def field(cell: Any) -> str:
        nonlocal guarded
        text = cell if type(cell) is str else cell_text(cell)
        if text[:1] in _FORMULA_STARTS and _FORMULA.match(text):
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
