"""Rows to a file or to standard output, in the format that the name asks for."""

import gzip
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, Any, cast

from gistline.data.atomic import PathLike
from gistline.data.dataset import Dataset
from gistline.data.outputs import output_file
from gistline.data.source import plain_suffix
from gistline.data.stream import Inputs, RowBatch
from gistline.data.table import unused_name
from gistline.data.writers import WriteRows
from gistline.data.writers.delimited import delimited_writer
from gistline.data.writers.excel import excel_writer
from gistline.data.writers.jsonlines import jsonlines_writer
from gistline.data.writers.parquet import parquet_writer
from gistline.errors import GistlineError

FORMATS = ("csv", "tsv", "xlsx", "jsonl", "parquet")
_SYNONYMS = {"json": "jsonl", "ndjson": "jsonl", "txt": "tsv"}


@dataclass
class ResultWriter:
    """Writes the input's rows with the result columns after them."""

    # The result columns' names, changed where the input has the same name.
    added: list[str]
    # Complete once the output is closed.
    notes: list[str]
    write_rows: WriteRows

    def write(self, batch: RowBatch, results: Sequence[Sequence[Any]]) -> None:
        """`results` has a list or an array for each added column, with one value a row."""
        columns = [values.tolist() if hasattr(values, "tolist") else values for values in results]
        self.write_rows(
            [cells + added for cells, *added in zip(batch.cells, *columns, strict=True)]
        )


@contextmanager
def write_results(
    path: PathLike | None, inputs: Inputs, added: Sequence[str], format: str | None = None
) -> Iterator[ResultWriter]:
    """Open the output of a prediction. None or "-" is standard output."""
    columns, notes = list(inputs.columns), []
    for name in added:
        columns.append(unused_name(name, columns))
        if columns[-1] != name:
            notes.append(f'The input has a column "{name}", so ours is "{columns[-1]}".')
    with write_table(
        path, columns, format=format, inputs=inputs.paths, types=inputs.types, notes=notes
    ) as write_rows:
        yield ResultWriter(columns[len(inputs.columns) :], notes, write_rows)


@contextmanager
def write_table(
    path: PathLike | None,
    columns: list[str],
    *,
    format: str | None = None,
    inputs: Iterable[PathLike] = (),
    types: Mapping[str, set[Any]] | None = None,
    notes: list[str] | None = None,
) -> Iterator[WriteRows]:
    """Give a function that takes rows. The file appears when the block ends without an error."""
    name = "-" if path is None else str(path)
    format = _choose_format(name, format)
    notes = [] if notes is None else notes
    with _open_output(name, inputs) as stream:
        if format == "xlsx":
            writer = excel_writer(stream, columns, notes)
        elif format == "parquet":
            writer = parquet_writer(stream, columns, types or {})
        elif format == "jsonl":
            writer = jsonlines_writer(stream, columns)
        else:
            if name.lower().endswith(".csv"):
                # Without the mark, Excel reads UTF-8 as the system's own code page.
                stream.write("\ufeff".encode())
            writer = delimited_writer(stream, columns, "," if format == "csv" else "\t", notes)
        with writer as write_rows:
            yield write_rows


def write_dataset(dataset: Dataset, path: PathLike) -> None:
    """Save as JSON Lines of {"text", "label"}, or of {"text", "labels"} if multi-label."""
    multilabel = dataset.multilabel
    labels = [row if multilabel or not row else row[0] for row in dataset.labels]
    with write_table(path, ["text", "labels" if multilabel else "label"], format="jsonl") as write:
        write([[text, label] for text, label in zip(dataset.texts, labels, strict=True)])


def _choose_format(name: str, stated: str | None) -> str:
    wanted = stated or ("csv" if name == "-" else plain_suffix(name).lstrip("."))
    wanted = _SYNONYMS.get(wanted, wanted)
    if wanted not in FORMATS or name.lower().endswith((".bz2", ".xz")):
        endings = ", ".join(f".{known}" for known in FORMATS)
        raise GistlineError(f"Cannot write {stated or name}. End the name in one of {endings}.")
    if wanted == "xlsx" and name.lower().endswith(".gz"):
        raise GistlineError(f"Cannot write {name}: a workbook is compressed already. Drop the .gz.")
    return wanted


@contextmanager
def _open_output(name: str, inputs: Iterable[PathLike]) -> Iterator[IO[bytes]]:
    if name == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with ExitStack() as stack:
        draft = stack.enter_context(output_file(name, inputs))
        stream: IO[bytes] = stack.enter_context(draft.open("wb"))
        if name.lower().endswith(".gz"):
            packed = gzip.GzipFile("", "wb", compresslevel=3, fileobj=stream, mtime=0)
            stream = cast(IO[bytes], stack.enter_context(packed))
        yield stream
