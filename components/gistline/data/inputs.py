"""Paths to tables: tells each input's format from its content, and calls that format's reader."""

import glob
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from gistline.data.atomic import PathLike
from gistline.data.decoding import TextSource, is_older, older_encoding_note
from gistline.data.formats.archive import Members, folder_members, tar_members, zip_members
from gistline.data.formats.delimited import read_delimited
from gistline.data.formats.dialect import find_dialect
from gistline.data.formats.docbin import read_docbin
from gistline.data.formats.folders import read_folders, side_of
from gistline.data.formats.lines import holds_fasttext, read_fasttext, read_lines
from gistline.data.formats.partitions import partition_values
from gistline.data.formats.records import holds_records, read_records
from gistline.data.formats.spreadsheet import read_spreadsheet
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, listed
from gistline.data.source import Source
from gistline.data.table import Table, with_columns
from gistline.errors import GistlineError

Paths = PathLike | Iterable[PathLike]

_TABLE_SUFFIX = re.compile(r"\.(csv|tsv|tab|jsonl?|ndjson|parquet|xls[xmb]?|ods|spacy)")
_STRAY_SUFFIX = re.compile(r"\.(feat|vocab|py|ipynb|pdf|docx?|png|jpe?g|gif|zip|tar|tgz|npy|crc)")
_STRAY_NAME = re.compile(r"(readme|licen[cs]e|copying|changelog|citation)(\.\w+)?", re.IGNORECASE)
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz")
_ARFF_OPENING = re.compile(r"(?:\s*+%[^\r\n]*+)*+\s*@relation\s", re.IGNORECASE)
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def path_list(paths: Paths) -> list[str]:
    """One path or several, with wildcards expanded, as the Windows shell does not."""
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given:
        raise GistlineError("No data was given. Name a file or a folder, or - for standard input.")
    found = []
    for path in map(str, given):
        matches = [] if path == "-" or os.path.lexists(path) else glob.glob(path)  # noqa: PTH207
        found += sorted(matches) or [path]
    return found


def open_tables(paths: Paths, options: ReadOptions) -> list[Table]:
    """Every table in these files, folders and archives, in a fixed order."""
    tables = []
    for path in path_list(paths):
        if path == "-":
            tables += _open_source(Source.from_stream("standard input", sys.stdin.buffer), options)
        elif Path(path).is_dir():
            tables += _open_members(path, folder_members(Path(path)), options)
        else:
            tables += _open_source(Source.from_path(Path(path)), options)
    return tables


def _open_source(source: Source, options: ReadOptions, nested: bool = False) -> list[Table]:
    start = source.head(512)
    if not start:
        raise GistlineError(f"{source.name} is empty.")
    is_zip = start.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    if is_zip or start[257:263] in (b"ustar\0", b"ustar "):
        members = zip_members(source, options.encoding) if is_zip else tar_members(source)
        if members is None:
            return [read_spreadsheet(source, options)]
        if nested:
            raise GistlineError(
                f"{source.name} is an archive inside a folder or another archive. "
                "Take it out, and pass it by itself."
            )
        return _open_members(source.name, members, options)
    if start.startswith(_OLD_EXCEL):
        return [read_spreadsheet(source, options)]
    if start.startswith(b"PAR1\x15"):
        from gistline.data.formats.parquet import read_parquet

        return [read_parquet(source)]
    if source.suffix == ".spacy" or start.startswith(b"\x78\x9c"):
        return [read_docbin(source)]
    if start.startswith(b"%PDF-"):
        raise GistlineError(f"{source.name} is a PDF. Save its text as CSV or plain text.")
    text = TextSource.decode(source, options.encoding)
    table = _open_text(text, options)
    table.encoding = text.encoding
    if is_older(text.encoding) and not options.encoding:
        # Nearly any bytes are valid in an older encoding, so the user is told which one it is.
        table.notes.append(older_encoding_note(text))
    return [table]


def _open_text(text: TextSource, options: ReadOptions) -> Table:
    if not text.sample.strip():
        raise GistlineError(f"{text.name} is empty.")
    if re.match(r"\s*<(\?xml|!doctype html|html)", text.sample, re.IGNORECASE):
        raise GistlineError(f"{text.name} is a web page or XML. Save its table as CSV or Excel.")
    if _ARFF_OPENING.match(text.sample):
        raise GistlineError(f"{text.name} is an ARFF file. Save it as CSV, which Weka can do.")
    if holds_records(text):
        return read_records(text)
    if holds_fasttext(text):
        return read_fasttext(text)
    dialect = find_dialect(text.sample, text.source.suffix)
    return read_delimited(text, dialect, options) if dialect else read_lines(text)


def _open_members(name: str, members: Members, options: ReadOptions) -> list[Table]:
    """Read a folder or an archive as tables, or as label folders, whichever it mostly holds."""
    tabular: Members = {}
    documents: Members = {}
    for parts, source in sorted(members.items()):
        if not (_STRAY_NAME.fullmatch(parts[-1]) or _STRAY_SUFFIX.fullmatch(source.suffix)):
            (tabular if _TABLE_SUFFIX.fullmatch(source.suffix) else documents)[parts] = source
    if len(documents) > 2 * len(tabular) and not _are_data_files(documents, options):
        tables = read_folders(name, documents, options.encoding)
        used = {row for table in tables for row, _ in table.rows()}
    else:
        archives = {parts: it for parts, it in members.items() if it.suffix in _ARCHIVE_SUFFIXES}
        files = tabular or documents or archives
        tables, used = _open_data_files(files, options), set(map("/".join, files))
    if not tables:
        raise GistlineError(f"{name} holds no texts or tables.")
    if others := sorted(set(map("/".join, members)) - used):
        tables[0].notes.append(
            f"{name}: skipped {counted(len(others), 'file')} beside the data ({listed(others)})."
        )
    return tables


def _are_data_files(documents: Members, options: ReadOptions) -> bool:
    """Whether these text files have a record on each line, and are not one text each."""
    if len(documents) == 1 or options.label == "file":
        return True
    if len({parts[:-1] for parts in documents}) > 1:
        return False
    if any(side_of(parts[-1].partition(".")[0]) == "train" for parts in documents):
        return True
    # The marks of these formats are ASCII, so a damaged first file need not be an error here.
    first = next(iter(documents.values()))
    text = TextSource(first, "ascii", first.head(2**16).decode("ascii", "ignore"))
    return bool(text.sample.strip()) and (holds_records(text) or holds_fasttext(text))


def _open_data_files(files: Members, options: ReadOptions) -> list[Table]:
    sides = {parts: {side_of(part.partition(".")[0]) for part in parts} for parts in files}
    has_train = any("train" in found for found in sides.values())
    tables = []
    for (parts, source), partition in zip(files.items(), partition_values(files), strict=True):
        # An archive is refused here, so each file is one table.
        (table,) = _open_source(source, options, nested=True)
        table.held_out = has_train and "test" in sides[parts] and "train" not in sides[parts]
        tables.append(with_columns(table, partition))
    return tables
