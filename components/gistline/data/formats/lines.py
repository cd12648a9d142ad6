"""Plain text: each line is one unlabelled text."""

from collections.abc import Iterator

from gistline.data.decoding import TextSource
from gistline.data.table import Row, Table


def read_lines(text: TextSource) -> Table:
    """A table of one column, with a row for each line."""

    def rows() -> Iterator[Row]:
        for number, line in enumerate(text.lines(), 1):
            yield number, [line.rstrip("\r\n")]

    return Table(text.name, "lines", ["text"], rows, text.encoding, fixed_roles=True)
