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
from gistline.data.table import unused_names
from gistline.data.writers import WriteRows
from gistline.data.writers.delimited import delimited_writer
from gistline.data.writers.jsonlines import jsonlines_writer
from gistline.errors import GistlineError

FORMATS = ("csv", "tsv", "xlsx", "jsonl", "parquet")
_SYNONYMS = {"json": "jsonl", "ndjson": "jsonl", "txt": "tsv", "xlsm": "xlsx"}


@dataclass
class ResultWriter:
    """Writes the input's rows with the result columns after them."""

    # Complete once the output is closed.
    notes: list[str]
    write_rows: WriteRows

    def write(self, batch: RowBatch, results: Sequence[Sequence[Any]]) -> None:
        """`results` has a list or an array for each added column, with one value a row."""
        columns = [values.tolist() if hasattr(values, "tolist") else values for values in results]
        self.write_rows([cells + new for cells, *new in zip(batch.cells, *columns, strict=True)])


@contextmanager
def write_results(
    path: PathLike | None, inputs: Inputs, added: Sequence[str], format: str | None = None
) -> Iterator[ResultWriter]:
    """Open the output of a prediction. None or "-" is standard output."""
    ours = unused_names(added, inputs.columns)
    columns = [*inputs.columns, *ours]
    notes = [
        f'The input has a column "{name}", so ours is "{taken}".'
        for name, taken in zip(added, ours, strict=True)
        if taken != name
    ]
    with write_table(
        path, columns, format=format, inputs=inputs.paths, notes=notes, source=inputs
    ) as write_rows:
        yield ResultWriter(notes, write_rows)


@contextmanager
def write_table(
    path: PathLike | None,
    columns: list[str],
    *,
    format: str | None = None,
    inputs: Iterable[PathLike] = (),
    notes: list[str] | None = None,
    source: Inputs | None = None,
    choices: Mapping[str, Sequence[str]] | None = None,
) -> Iterator[WriteRows]:
    """Give a function that takes rows. The file appears when the block ends without an error.

    source: What the rows are read from. Its types, its separator or its whole workbook are kept.
    choices: For some columns, what a workbook offers in a drop-down. It is then a new workbook.
    """
    name = "-" if path is None else str(path)
    format = _choose_format(name, format)
    notes = [] if notes is None else notes
    tables = source.tables if source else []
    copies = source and format == "xlsx" and not choices and _keeps_workbook(name, source, notes)
    if plain_suffix(name) == ".xlsm" and not copies:
        raise GistlineError(f"Cannot write {name}: there are no macros to keep. End it in .xlsx.")
    # Asking for CSV from a TSV file, or from files with several separators, means commas.
    found = {table.separator for table in tables if table.separator}
    separator = found.pop() if len(found) == 1 and found != {"\t"} else ","
    with _open_output(name, inputs) as stream:
        if source and copies:
            from gistline.data.writers.workbook import workbook_writer

            writer = workbook_writer(stream, columns, notes, source.paths[0], tables[0])
        elif format == "xlsx":
            from gistline.data.writers.excel import excel_writer

            # Spreadsheets separate by semicolons where the comma is the decimal mark.
            decimal_mark = "," if separator == ";" else "."
            all_text = tables and all(table.separator for table in tables)
            writer = excel_writer(
                stream, columns, notes, decimal_mark if all_text else None, choices
            )
        elif format == "parquet":
            from gistline.data.writers.parquet import parquet_writer

            writer = parquet_writer(stream, columns, source.types if source else {})
        elif format == "jsonl":
            writer = jsonlines_writer(stream, columns)
        else:
            if name.lower().endswith(".csv"):
                # Without the mark, Excel reads UTF-8 as the system's own code page.
                stream.write("\ufeff".encode())
            separator = separator if format == "csv" else "\t"
            writer = delimited_writer(stream, columns, separator, notes)
        with writer as write_rows:
            yield write_rows


def write_dataset(dataset: Dataset, path: PathLike) -> None:
    """Save as JSON Lines of {"text", "label"}, or of {"text", "labels"} if multi-label.

    If some answers are unknown, "labels" has the form of spaCy's `cats`, without those keys.
    """
    labels: list[Any]
    if dataset.unknown_labels:
        names = sorted(dataset.label_counts())
        labels = [
            None if row is None else {n: float(n in row) for n in names if n not in unknown}
            for row, unknown in zip(dataset.labels, dataset.unknown_labels, strict=True)
        ]
    else:
        labels = [row if dataset.multilabel or not row else row[0] for row in dataset.labels]
    columns = ["text", "labels" if dataset.multilabel else "label"]
    with write_table(path, columns, format="jsonl") as write:
        write([[text, label] for text, label in zip(dataset.texts, labels, strict=True)])


def _keeps_workbook(name: str, inputs: Inputs, notes: list[str]) -> bool:
    """Whether the output can be a copy of the input. If a workbook's cannot, a note says why."""
    if not any(table.sheet for table in inputs.tables):
        return False
    from gistline.data.writers.workbook import workbook_format

    found = workbook_format(inputs.paths[0]) if len(inputs.tables) == 1 else None
    if found == ("xlsm" if plain_suffix(name) == ".xlsm" else "xlsx"):
        return True
    advice = f"end the output's name in .{found}" if found else "give one .xlsx file as the input"
    notes.append(
        "The output has the values that were read, without the input's formats, formulas or other "
        f"sheets. To keep those, {advice}."
    )
    return False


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
