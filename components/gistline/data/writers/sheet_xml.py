"""Adds columns to the XML of one worksheet, and leaves the rest of it as it is."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from gistline.data.cells import cell_text
from gistline.data.limits import MAX_COLUMNS
from gistline.data.writers.excel import as_number, column_width
from gistline.errors import GistlineError

Element = Any

PARSING: dict[str, Any] = {"resolve_entities": False, "remove_comments": True}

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
    """A worksheet's XML with `added` cells, by row number, beside a table of this `width`.

    The rows are read one at a time, first to find free columns and then to write them out.
    """

    def __init__(
        self, open_xml: Callable[[], IO[bytes]], added: Mapping[int, Sequence[Any]], width: int
    ) -> None:
        self._open_xml, self._added, self._width = open_xml, added, width
        self._top, self._bottom = min(added), max(added)
        self._taken: set[int] = set()
        self._totals_rows: set[int] = set()
        for number, row in self._read_rows():
            if self._top <= number <= self._bottom:
                self._taken.update(column for column, cell in _cells(row) if len(cell))
        self._data = self.root.find("{*}sheetData")
        self._namespace = etree.QName(self.root).namespace

    def _read_rows(self) -> Iterator[tuple[int, Element]]:
        """Each row with its number. Afterwards `root` is the sheet without its rows."""
        number = 0
        with self._open_xml() as stream:
            events = etree.iterparse(stream, tag="{*}row", **PARSING)
            for _, row in events:
                if etree.QName(row.getparent()).localname == "sheetData":
                    # A row or a cell that states no position follows the one before it.
                    number = int(row.get("r", number + 1))
                    row.set("r", str(number))
                    yield number, row
                    # The parser still needs this element, but not those before it.
                    row.clear()
                    while row.getprevious() is not None:
                        del row.getparent()[0]
        self.root = events.root
        self.root.find("{*}sheetData").clear()

    def make_room(self, tables: Sequence[Element], header_row: int | None) -> None:
        """Choose the columns, and extend the filter and the Excel tables that end at them."""
        rows, count = self._added, len(self._added[self._top])
        left = self._first_free_column(tables, count)
        area = Area(self._top, left, self._bottom, left + count - 1)
        self._left, self._header_row = left, header_row
        if header_row:
            _widen(self.root.find("{*}autoFilter[@ref]"), area)
            for table in tables:
                widened = self._widen_table(table, area, rows[header_row])
                if widened and table.get("totalsRowCount", "0") != "0":
                    self._totals_rows.add(Area.parse(table.get("ref")).bottom)
        self._set_widths(left, [column_width(cells) for cells in zip(*rows.values(), strict=True)])
        for dimension in self.root.iterfind("{*}dimension"):
            old = Area.parse(dimension.get("ref"))
            new = Area(old.top, old.left, max(old.bottom, area.bottom), max(old.right, area.right))
            dimension.set("ref", new.reference())

    def write(self, stream: IO[bytes]) -> None:
        """Write the XML with the added cells. Call `make_room` first."""
        self._data.append(etree.Comment("rows"))
        before, _, after = serialized(self.root).partition(b"<!--rows-->")
        stream.write(before)
        for number, row in self._all_rows():
            if number in self._added and number not in self._totals_rows:
                self._fill(row, number)
            stream.write(etree.tostring(row, encoding="UTF-8", xml_declaration=False))
        stream.write(after)

    def _all_rows(self) -> Iterator[tuple[int, Element]]:
        """The sheet's rows, and new ones for the blank rows that it does not store."""
        last = 0
        for number, row in self._read_rows():
            for blank in filter(self._added.__contains__, range(last + 1, number)):
                tag, names = f"{{{self._namespace}}}row", {None: self._namespace}
                yield blank, etree.Element(tag, {"r": str(blank)}, names)
            yield number, row
            last = number

    def _first_free_column(self, tables: Sequence[Element], count: int) -> int:
        taken = set(self._taken)
        for part in [*tables, *self.root.iterfind("{*}mergeCells/{*}mergeCell")]:
            other = Area.parse(part.get("ref"))
            if other.top <= self._bottom and other.bottom >= self._top:
                taken.update(range(other.left, other.right + 1))
        for left in range(max(self._width, min(taken, default=0)) + 1, MAX_COLUMNS - count + 2):
            if taken.isdisjoint(range(left, left + count)):
                return left
        raise GistlineError(
            f"The sheet has no room for {count:,} more columns. Write .csv or .parquet instead."
        )

    def _fill(self, row: Element, number: int) -> None:
        left, is_header = self._left, number == self._header_row
        row.attrib.pop("spans", None)  # An optional hint at the row's width.
        cells = dict(_cells(row))
        neighbour = max((at for at in cells if at < left and len(cells[at])), default=None)
        style = cells[neighbour].get("s") if is_header and neighbour else None
        for column, value in enumerate(self._added[number], left):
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

    def _widen_table(self, table: Element, added: Area, names: Sequence[str]) -> bool:
        # The columns of a table that a query fills must match those of the query.
        plain = table.get("tableType", "worksheet") == "worksheet"
        if not (plain and table.get("headerRowCount") != "0" and _widen(table, added)):
            return False
        _widen(table.find("{*}autoFilter[@ref]"), added)
        columns = table.find("{*}tableColumns")
        first = max(int(column.get("id")) for column in columns) + 1
        for number, name in enumerate(names, first):
            self._add(columns, "tableColumn", id=number, name=_escaped(name))
        columns.set("count", str(len(columns)))
        return True

    def _set_widths(self, left: int, widths: Sequence[float]) -> None:
        """The new columns are cut out of any range that set their width, or hid them."""
        if (ranges := self.root.find("{*}cols")) is None:
            ranges = self._add(self.root, "cols")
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


def serialized(root: Element) -> bytes:
    """A whole XML part, as a workbook stores it."""
    return etree.tostring(root, encoding="UTF-8", standalone=True)


def _cells(row: Element) -> Iterator[tuple[int, Element]]:
    """Each cell with its column. A cell that has no children holds a style at most."""
    column = 0
    for cell in row.iterfind("{*}c"):
        column = xl_cell_to_rowcol(cell.get("r"))[1] + 1 if "r" in cell.attrib else column + 1
        yield column, cell


def _widen(element: Element, added: Area) -> bool:
    """Extend a table or a filter over the added columns, if its header ends where they start."""
    if element is None:
        return False
    area = Area.parse(element.get("ref"))
    adjoins = area.top == added.top and area.right == added.left - 1
    if adjoins:
        element.set("ref", area._replace(right=added.right).reference())
    return adjoins


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
