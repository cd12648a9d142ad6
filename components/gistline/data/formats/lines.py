"""Plain text: each line is one unlabelled text."""

from collections.abc import Iterator

from gistline.data.decoding import TextSource
from gistline.data.table import Row, Table


def read_lines(text: TextSource) -> Table:
    def rows() -> Iterator[Row]:
        with text.open() as stream:
            for number, line in enumerate(stream, 1):
                yield number, [line.rstrip("\r\n")]

    return Table(text.name, "lines", ["text"], rows, text.encoding, fixed_roles=True)
