"""Adds columns to the XML of one worksheet, and leaves the rest of it as it is."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from gistline.data.cells import cell_text
from gistline.data.writers.excel import MAX_COLUMNS, column_width
from gistline.data.writers.numbers import as_number
from gistline.errors import GistlineError

Element = Any

# What XML cannot hold, and an underscore that Excel would take for the start of an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class Area(NamedTuple):
    """A rectangle of cells. Rows and columns count from 1, and both ends are included."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, reference: str) -> "Area":
        """From a reference such as A1:C9 or B2."""
        corners = reference.split(":")
        return cls(*(at + 1 for end in (corners[0], corners[-1]) for at in xl_cell_to_rowcol(end)))

    def reference(self, fixed: str = "") -> str:
        """Such as A1:C9. With `fixed` set to "$", the reference is absolute."""
        corners = (self.left, self.top), (self.right, self.bottom)
        return ":".join(f"{fixed}{xl_col_to_name(x - 1)}{fixed}{y}" for x, y in corners)


class Sheet:
    """A worksheet's XML, and that of the Excel tables on it. Both are changed in place."""

    def __init__(self, root: Element, tables: Sequence[Element]) -> None:
        self._root, self._tables = root, tables
        self._namespace = etree.QName(root).namespace
        self._data = root.find("{*}sheetData")
        self._rows: dict[int, Element] = {}
        number = 0
        for row in self._data.iterfind("{*}row"):
            # A row or a cell that states no position follows the one before it.
            number = int(row.get("r", number + 1))
            row.set("r", str(number))
            self._rows[number] = row

    def add_columns(
        self, rows: Mapping[int, Sequence[Any]], header_row: int | None, width: int
    ) -> None:
        """Put `rows`, by row number, into the first free columns after a table of this `width`."""
        count = len(next(iter(rows.values())))
        left = self._first_free_column(min(rows), max(rows), width, count)
        area = Area(min(rows), left, max(rows), left + count - 1)
        totals = set()
        if header_row:
            self._widen_filter(self._root, area)
            for table in self._tables:
                if self._widen_table(table, area, rows[header_row]) and _has_totals(table):
                    totals.add(Area.parse(table.get("ref")).bottom)
        for number, values in rows.items():
            if number not in totals:
                self._fill(number, left, values, is_header=number == header_row)
        self._data[:] = [self._rows[number] for number in sorted(self._rows)]
        self._set_widths(left, [column_width(cells) for cells in zip(*rows.values(), strict=True)])
        for dimension in self._root.iterfind("{*}dimension"):
            old = Area.parse(dimension.get("ref"))
            new = old._replace(
                bottom=max(old.bottom, area.bottom), right=max(old.right, area.right)
            )
            dimension.set("ref", new.reference())

    def filtered_area(self) -> Area | None:
        """The range of the sheet's filter, if it has one."""
        found = self._root.find("{*}autoFilter[@ref]")
        return None if found is None else Area.parse(found.get("ref"))

    def _first_free_column(self, top: int, bottom: int, width: int, count: int) -> int:
        taken = {
            column
            for number, row in self._rows.items()
            if top <= number <= bottom
            for column, cell in _cells(row)
            if len(cell)
        }
        for part in [*self._tables, *self._root.iterfind("{*}mergeCells/{*}mergeCell")]:
            other = Area.parse(part.get("ref"))
            if other.top <= bottom and other.bottom >= top:
                taken.update(range(other.left, other.right + 1))
        for left in range(max(width, min(taken, default=0)) + 1, MAX_COLUMNS - count + 2):
            if taken.isdisjoint(range(left, left + count)):
                return left
        raise GistlineError(
            f"The sheet has no room for {count:,} more columns. Write .csv or .parquet instead."
        )

    def _fill(self, number: int, left: int, values: Sequence[Any], is_header: bool) -> None:
        if number not in self._rows:
            self._rows[number] = self._add(self._data, "row", r=number)
        row = self._rows[number]
        row.attrib.pop("spans", None)  # An optional hint at the row's width.
        cells = dict(_cells(row))
        neighbour = max((at for at in cells if at < left and len(cells[at])), default=None)
        style = cells[neighbour].get("s") if is_header and neighbour else None
        for column, value in enumerate(values, left):
            cells[column] = self._add(row, "c", **({"s": style} if style else {}))
            self._set_value(cells[column], value, is_header)
        for column, cell in cells.items():
            if column >= left or "r" not in cell.attrib:
                cell.set("r", f"{xl_col_to_name(column - 1)}{number}")
        row[:] = [*(cells[column] for column in sorted(cells)), *row.iterfind("{*}extLst")]

    def _set_value(self, cell: Element, value: Any, is_header: bool) -> None:
        text = cell_text(value)
        # A label such as 5 is a number, as it is in the user's label column.
        whole = not is_header and (number := as_number(text)) and not number[1]
        if whole or (isinstance(value, float) and math.isfinite(value)):
            self._add(cell, "v").text = text
        elif text:
            cell.set("t", "inlineStr")
            string = self._add(self._add(cell, "is"), "t", **{_XML_SPACE: "preserve"})
            string.text = _escaped(text)

    def _widen_filter(self, owner: Element, added: Area) -> None:
        for found in owner.iterfind("{*}autoFilter[@ref]"):
            _widen(found, added)

    def _widen_table(self, table: Element, added: Area, names: Sequence[str]) -> bool:
        # The columns of a table that a query fills must match those of the query.
        plain = table.get("tableType", "worksheet") == "worksheet"
        if not (plain and table.get("headerRowCount") != "0" and _widen(table, added)):
            return False
        self._widen_filter(table, added)
        columns = table.find("{*}tableColumns")
        first = max(int(column.get("id")) for column in columns) + 1
        for number, name in enumerate(names, first):
            self._add(columns, "tableColumn", id=number, name=_escaped(name))
        columns.set("count", str(len(columns)))
        return True

    def _set_widths(self, left: int, widths: Sequence[float]) -> None:
        """The new columns are cut out of any range that set their width, or hid them."""
        if (ranges := self._root.find("{*}cols")) is None:
            ranges = self._add(self._root, "cols")
            self._data.addprevious(ranges)
        for old in list(ranges):
            ranges.remove(old)
            first, last = int(old.get("min")), int(old.get("max"))
            for start, end in (first, min(last, left - 1)), (max(first, left + len(widths)), last):
                if start <= end:
                    self._add(ranges, "col", **{**old.attrib, "min": start, "max": end})
        for column, width in enumerate(widths, left):
            self._add(ranges, "col", min=column, max=column, width=width, customWidth=1)
        ranges[:] = sorted(ranges, key=lambda part: int(part.get("min")))

    def _add(self, parent: Element, tag: str, /, **attributes: Any) -> Element:
        values = {name: str(value) for name, value in attributes.items()}
        return etree.SubElement(parent, f"{{{self._namespace}}}{tag}", values)


def _cells(row: Element) -> Iterator[tuple[int, Element]]:
    """Each cell with its column. A cell that has no children holds a style at most."""
    column = 0
    for cell in row.iterfind("{*}c"):
        column = xl_cell_to_rowcol(cell.get("r"))[1] + 1 if "r" in cell.attrib else column + 1
        yield column, cell


def _widen(element: Element, added: Area) -> bool:
    """Extend a table or a filter over the added columns, if its header ends where they start."""
    area = Area.parse(element.get("ref"))
    adjoins = area.top == added.top and area.right == added.left - 1
    if adjoins:
        element.set("ref", area._replace(right=added.right).reference())
    return adjoins


def _has_totals(table: Element) -> bool:
    return table.get("totalsRowCount", "0") != "0"


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
