"""A text on each line: plain, or with fastText's `__label__` marks."""

import re
from collections.abc import Iterator

from gistline.data.decoding import TextSource
from gistline.data.table import Row, Table

# Some corpora follow a label with a comma, as if the file were CSV.
_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+)(?:\s*,)?\s*")


def holds_fasttext(text: TextSource) -> bool:
    """Whether most lines have a `__label__` mark."""
    lines = [line for line in text.sample.splitlines() if line.strip()][:200]
    marked = [bool(_LABEL.search(line)) for line in lines]
    # A table whose cells carry the prefix has a header first.
    headed = text.source.suffix in (".csv", ".tsv") and not marked[0]
    return sum(marked) >= len(lines) / 2 and not headed


def read_fasttext(text: TextSource) -> Table:
    """A table of each line's text and the list of its labels."""

    def rows() -> Iterator[Row]:
        for number, line in enumerate(text.lines(), 1):
            pieces = _LABEL.split(line)
            yield number, ["".join(pieces[::2]).strip(), pieces[1::2] or None]

    return Table(text.name, "fasttext", ["text", "label"], rows, fixed_roles=True)


def read_lines(text: TextSource) -> Table:
    """A table of one column, with a row for each line."""

    def rows() -> Iterator[Row]:
        for number, line in enumerate(text.lines(), 1):
            yield number, [line.rstrip("\r\n")]

    return Table(text.name, "lines", ["text"], rows, fixed_roles=True)
