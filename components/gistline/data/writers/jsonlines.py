"""JSON Lines in UTF-8, one object a row."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from gistline.data.cells import cell_text
from gistline.data.writers import WriteRows

_ENCODER = json.JSONEncoder(ensure_ascii=False, default=cell_text)


@contextmanager
def jsonlines_writer(stream: IO[bytes], columns: list[str]) -> Iterator[WriteRows]:
    """Write each row as an object whose keys are the columns."""

    def write(rows: list[list[Any]]) -> None:
        for row in rows:
            # JSON has no NaN or infinity.
            cells = [None if isinstance(it, float) and not math.isfinite(it) else it for it in row]
            line = _ENCODER.encode(dict(zip(columns, cells, strict=True)))
            # A lone surrogate has no UTF-8 form, and this handler writes its JSON escape.
            stream.write(f"{line}\n".encode(errors="backslashreplace"))

    yield write
