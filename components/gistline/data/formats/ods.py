"""The merged cells of an OpenDocument sheet, which calamine does not report."""

import zipfile
from typing import IO
from xml.etree import ElementTree

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Position = tuple[int, int]


def merged_ranges(book: IO[bytes], sheet: str) -> list[tuple[Position, Position]]:
    """The top and bottom (row, column), from 0, of each of the sheet's cells that spans rows."""
    ranges, row, wanted = [], 0, False
    with zipfile.ZipFile(book) as archive, archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                row, wanted = 0, element.get(f"{_TABLE}name") == sheet
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                column = 0
                for cell in element if wanted else ():
                    if (span := _count(cell, "rows-spanned")) > 1:
                        ranges.append(((row, column), (row + span - 1, column)))
                    column += _count(cell, "columns-repeated")
                row += _count(element, "rows-repeated")
                element.clear()
    return ranges


def _count(element: ElementTree.Element, what: str) -> int:
    number = element.get(f"{_TABLE}number-{what}", "")
    return int(number) if number.isdecimal() else 1
