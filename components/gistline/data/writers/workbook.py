"""A copy of the user's Excel workbook, with columns added to the sheet that was read.

A workbook is a zip file of XML parts. Only the parts that describe that sheet are edited, and the
others are copied. Libraries that load and save a whole workbook would drop what they do not
model, such as shapes, slicers and the last computed value of each formula.
"""

import posixpath
import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import IO, Any
from urllib.parse import unquote

from lxml import etree

from gistline.data.phrases import listed
from gistline.data.source import damaged
from gistline.data.table import Table
from gistline.data.writers import WriteRows
from gistline.data.writers.sheet_xml import PARSING, Area, Element, Sheet, serialized

_WORKBOOK = "xl/workbook.xml"
_LARGE_PART = 2**27


def workbook_format(path: str) -> str | None:
    """Whether the file is an "xlsx" workbook, an "xlsm" one (with macros), or neither."""
    if not zipfile.is_zipfile(path):
        return None
    with zipfile.ZipFile(path) as archive:
        if not {_WORKBOOK, "[Content_Types].xml"} <= set(archive.namelist()):
            return None
        types = archive.read("[Content_Types].xml")
    if b"sheet.macroEnabled.main+xml" in types:
        return "xlsm"
    return "xlsx" if b"sheet.main+xml" in types else None


@contextmanager
def workbook_writer(
    stream: IO[bytes], columns: list[str], notes: list[str], path: str, table: Table
) -> Iterator[WriteRows]:
    """Copy the workbook at `path`. Each row of `table` is given in turn, with cells added to it."""
    width = len(table.columns)
    added: list[Sequence[Any]] = [columns[width:]] if table.header_row else []
    if not table.header_row:
        notes.append(f"The sheet has no header. The added columns are {listed(columns[width:])}.")
    yield lambda batch: added.extend(cells[width:] for cells in batch)
    rows = dict(enumerate(added, table.header_row or 1))
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(stream, "w") as copy:
        try:
            edited = _edited_parts(source, table, rows) if rows else {}
            for entry in source.infolist():
                part = zipfile.ZipInfo(entry.filename, entry.date_time)
                part.compress_type = zipfile.ZIP_DEFLATED
                new = edited.get(entry.filename)
                # The sheet's new size is not known in advance, so allow for a large one.
                with copy.open(part, "w", force_zip64=entry.file_size > _LARGE_PART) as target:
                    if isinstance(new, Sheet):
                        new.write(target)
                    elif new:
                        target.write(new)
                    else:
                        with source.open(entry) as content:
                            shutil.copyfileobj(content, target)
        except (etree.XMLSyntaxError, zipfile.BadZipFile, KeyError, ValueError) as error:
            raise damaged(path, error) from error


def _edited_parts(
    source: zipfile.ZipFile, table: Table, rows: Mapping[int, Sequence[Any]]
) -> dict[str, bytes | Sheet]:
    book = _parse(source, _WORKBOOK)
    entries = book.findall("{*}sheets/{*}sheet")
    position = [entry.get("name") for entry in entries].index(table.sheet)
    (sheet_part,) = _linked_parts(source, _WORKBOOK, [entries[position]])
    sheet = Sheet(partial(source.open, sheet_part), rows, len(table.columns))
    links = sheet.root.findall("{*}tableParts/{*}tablePart")
    tables = {part: _parse(source, part) for part in _linked_parts(source, sheet_part, links)}
    sheet.make_room(list(tables.values()), table.header_row)
    # The workbook repeats the range of each sheet's filter under a hidden name.
    hidden = f"{{*}}definedNames/*[@name='_xlnm._FilterDatabase'][@localSheetId='{position}']"
    for found in sheet.root.iterfind("{*}autoFilter[@ref]"):
        for name in book.iterfind(hidden):
            if title := (name.text or "").rpartition("!")[0]:
                name.text = f"{title}!{Area.parse(found.get('ref')).reference('$')}"
    small = {part: serialized(root) for part, root in {_WORKBOOK: book, **tables}.items()}
    return {sheet_part: sheet, **small}


def _linked_parts(source: zipfile.ZipFile, part: str, links: Sequence[Element]) -> list[str]:
    """The names of the parts that these elements of `part` point to by their r:id."""
    if not links:
        return []
    folder, name = posixpath.split(part)
    relations = _parse(source, f"{folder}/_rels/{name}.rels")
    targets = {relation.get("Id"): relation.get("Target") for relation in relations}
    ids = [value for link in links for key, value in link.items() if key.endswith("}id")]
    paths = [posixpath.join("/", folder, unquote(targets[key])) for key in ids]
    return [posixpath.normpath(path).lstrip("/") for path in paths]


def _parse(source: zipfile.ZipFile, part: str) -> Element:
    return etree.fromstring(source.read(part), etree.XMLParser(**PARSING))
