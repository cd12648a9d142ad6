"""Qualtrics' surveys, whose header goes on for a row of questions and often a row of import ids."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from gistline.data.cells import cell_text
from gistline.data.names import name_key
from gistline.data.table import Table

# What Qualtrics records about each response, in lower case and without spaces.
_METADATA = frozenset(
    """startdate enddate status ipaddress progress duration(inseconds) finished recordeddate
    responseid responseset recipientlastname recipientfirstname recipientemail externalreference
    externaldatareference locationlatitude locationlongitude locationaccuracy distributionchannel
    userlanguage""".split()  # noqa: SIM905
)
# The legacy export numbers its metadata columns, and names them in the second row.
_LEGACY_METADATA = re.compile(r"V([1-9]|10)")
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")


def count_extra_header_rows(header: Sequence[Any], below: Sequence[Sequence[Any]]) -> int:
    """How many of the rows below `header` belong to it: none, unless it is a survey's."""
    rows = [[cell_text(cell) for cell in row] for row in below[:2]]
    for count, row in enumerate(rows, 1):
        if any(row) and all(_IMPORT_ID.match(cell) for cell in row if cell):
            return count
    if not rows or list(header) == rows[0]:
        return 0
    if "Open-Ended Response" in rows[0]:  # SurveyMonkey's second row gives each question's type.
        return 1
    for position, (name, caption) in enumerate(zip(map(cell_text, header), rows[0], strict=False)):
        if _key(name) == "responseid" and len(rows) == 2:
            # The captions may be in any language, but every response's id starts with R_.
            response = "".join(rows[1][position : position + 1])
            if caption and not caption.startswith("R_") and response.startswith("R_"):
                return 1
        if _key(caption[:40]) in ("responseid", "startdate") and _is_metadata(name):
            return 1
    return 0


def extra_header_rows(table: Table) -> list[int | str]:
    """The numbers of the table's first rows, if they go on with its header."""
    if table.header_row is None:
        return []
    first = list(islice(table.rows(), 2))
    count = count_extra_header_rows(table.columns, [cells for _, cells in first])
    return [row for row, _ in first[:count]]


def bookkeeping(table: Table) -> set[str]:
    """The columns that describe a response and answer no question."""
    if "ResponseId" in table.columns or extra_header_rows(table):
        return set(filter(_is_metadata, table.columns))
    return set()


def _is_metadata(name: str) -> bool:
    return _key(name) in _METADATA or bool(_LEGACY_METADATA.fullmatch(name))


def _key(name: str) -> str:
    return name_key(name).replace(" ", "")
