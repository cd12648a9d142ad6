"""Writes topics to a workbook: a summary, a sheet with a chart for each table, and the rows."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gistline.data.atomic import PathLike
from gistline.data.outputs import check_output, output_file
from gistline.data.phrases import counted
from gistline.data.table import unused_names
from gistline.data.writers.excel import (
    HEADER_STYLE,
    MAX_CELL_CHARACTERS,
    Sheets,
    new_workbook,
    write_text,
)
from gistline.errors import GistlineError
from gistline.models.topics.contrast import Breakdown
from gistline.workflow.themes import Topic, TopicList

logger = logging.getLogger("gistline")

_EXAMPLE_CHARACTERS = 300
_MOST_BARS, _MOST_SERIES = 25, 8
_FILLS = {1: {"bg_color": "#CFE0FA", "bold": True}, -1: {"bg_color": "#FBE3CF", "italic": True}}
_KEY = "Blue and bold is more than chance would give, and orange and italic is less."
_PERCENT = "0.0%"


def check_workbook_path(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a path that is no workbook, or that must not be replaced."""
    if Path(path).suffix.lower() != ".xlsx":
        raise GistlineError(f"{path} is not a workbook's name. End it in .xlsx, or use --json.")
    check_output(path, inputs)


def write_themes(topics: TopicList, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Sheets that need data, a column or a classifier are left out without them."""
    inputs = list(inputs)
    check_workbook_path(path, inputs)
    with output_file(path, inputs) as draft, draft.open("wb") as file, new_workbook(file) as book:
        _summary(_Sheet(book, "Summary"), topics)
        shown = topics.with_other
        if topics.groups:
            _by_group(_Sheet(book, "By group"), shown, topics.groups)
        if topics.timeline:
            _over_time(_Sheet(book, "Over time"), topics, topics.timeline.table)
        if topics.predicted:
            _by_prediction(_Sheet(book, "Predicted labels"), shown, topics.predicted)
        _rows(book, topics)


class _Sheet:
    """A sheet that is written from the top down."""

    def __init__(self, book: Any, name: str) -> None:
        self.book, self.cells, self.row = book, book.add_worksheet(name), 0
        self.cells.set_column(0, 0, 36)

    def add(self, cells: Sequence[Any], styles: Sequence[Any] | None = None, **style: Any) -> None:
        """Write the next row, in one style or in a format for each cell."""
        formats = styles or [self.book.add_format(style)] * len(cells)
        for column, (cell, format) in enumerate(zip(cells, formats, strict=True)):
            if isinstance(cell, str):
                write_text(self.cells, self.row, column, _fitting(cell), format)
            elif cell is not None:
                self.cells.write_number(self.row, column, cell, format)
        self.row += 1

    def add_chart(self, kind: dict[str, str], title: str, series: list[Any], bars: int = 0) -> None:
        """Put a chart of shares below what is written, and go on below it."""
        chart, height = self.book.add_chart(kind), max(400, 130 + 22 * bars)
        for options in series:
            chart.add_series(options)
        chart.set_title({"name": title, "name_font": {"size": 12}})
        chart.set_legend({"position": "bottom", "none": len(series) == 1})
        if kind["type"] == "bar":
            chart.set_y_axis({"reverse": True})
        (chart.set_x_axis if kind["type"] == "bar" else chart.set_y_axis)({"num_format": "0%"})
        chart.set_size({"width": 900, "height": height})
        self.cells.insert_chart(self.row + 1, 0, chart)
        self.row += height // 20 + 3  # A row is 20 pixels high.

    def add_shares(
        self, header: list[str], names: list[str], shares: np.ndarray, directions: np.ndarray
    ) -> int:
        """Write a table of shares, with the clear differences marked. Gives its header's row."""
        self.cells.set_column(1, len(header), 16)
        self.add(header, **HEADER_STYLE, text_wrap=True)
        formats = {
            direction: self.book.add_format({"num_format": _PERCENT, **_FILLS.get(direction, {})})
            for direction in (-1, 0, 1)
        }
        for name, values, marks in zip(names, shares.tolist(), directions.tolist(), strict=True):
            cells = [name, *(None if np.isnan(value) else value for value in values)]
            self.add(cells, [None, *map(formats.get, marks)])
        top = self.row - len(names) - 1
        self.add([_KEY], italic=True)
        return top

    def add_counts(self, header: list[str], names: list[str], counts: np.ndarray) -> None:
        """Write a table of counts, with each row's sum."""
        self.add(["Number of texts"], bold=True)
        self.add([*header, "Total"], **HEADER_STYLE, text_wrap=True)
        for name, values in zip(names, counts.tolist(), strict=True):
            self.add([name, *values, sum(values)], [None] * (len(values) + 2))

    def series(self, top: int, rows: int, column: int) -> dict[str, Any]:
        """A chart's series of one column of the table whose header is in row `top`."""
        name = self.cells.name
        return {
            "name": [name, top, column],
            "categories": [name, top + 1, 0, top + rows, 0],
            "values": [name, top + 1, column, top + rows, column],
        }


def _summary(sheet: _Sheet, topics: TopicList) -> None:
    shown = topics.largest_first
    examples = max(len(topic.typical) for topic in shown)
    measure = "Share of texts" if topics.dataset else "Share of words"
    header = ["Topic", "Texts", measure, "Words", *(f"Example {n + 1}" for n in range(examples))]
    sheet.cells.set_column(1, 2, 14)
    sheet.cells.set_column(3, len(header) - 1, 50)
    sheet.cells.freeze_panes(1, 0)
    sheet.add(header, **HEADER_STYLE)
    name, count, share, text = (
        sheet.book.add_format({"valign": "top", "text_wrap": True, **style})
        for style in ({"bold": True}, {"num_format": "#,##0"}, {"num_format": _PERCENT}, {})
    )
    for topic in shown:
        texts = [", ".join(topic.words), *(_example(item.text) for item in topic.typical)]
        sheet.add(
            [topic.name, topic.texts, topic.size, *texts],
            [name, count, share, *[text] * len(texts)],
        )
    for sentence in filter(None, [topics.caution, *topics.changes()]):
        sheet.add([sentence], italic=True)
    bars = min(len(shown), _MOST_BARS)
    sheet.add_chart({"type": "bar"}, measure, [sheet.series(0, bars, 2)], bars)


def _by_group(sheet: _Sheet, topics: list[Topic], table: Breakdown) -> None:
    header, count = [table.title, *(topic.name for topic in topics)], len(topics)
    sheet.add(["The share of each group's texts in each topic"], bold=True)
    top = sheet.add_shares(
        header, table.groups, table.shares_of_groups[:count].T, table.directions[:count].T
    )
    bars = min(len(table.groups), _MOST_BARS)
    series = [sheet.series(top, bars, 1 + topic) for topic in _largest(topics, _MOST_BARS)]
    sheet.add_chart({"type": "bar", "subtype": "stacked"}, "Topics by group", series, bars)
    sheet.add_counts(header, table.groups, table.counts[:count].T)


def _over_time(sheet: _Sheet, topics: TopicList, table: Breakdown) -> None:
    shown = topics.with_other
    header, count = [table.title, *(topic.name for topic in shown)], len(shown)
    sheet.add(["The share of each period's texts in each topic"], bold=True)
    shares = np.where(table.group_sizes, table.shares_of_groups[:count], np.nan)
    top = sheet.add_shares(header, table.groups, shares.T, table.directions[:count].T)
    for sentence in topics.changes() or ["No topic rises or falls beyond chance."]:
        sheet.add([sentence])
    moving = sorted(_largest(shown, count), key=lambda topic: not shown[topic].trend)
    series = [sheet.series(top, len(table.groups), 1 + topic) for topic in moving[:_MOST_SERIES]]
    sheet.add_chart({"type": "line"}, "Topics over time", series)
    sheet.add_counts(header, table.groups, table.counts[:count].T)


def _by_prediction(sheet: _Sheet, topics: list[Topic], table: Breakdown) -> None:
    names, count = [topic.name for topic in topics], len(topics)
    header = ["Topic", *table.groups]
    sheet.add(["The share of each topic's texts with each predicted label"], bold=True)
    shares = table.counts[:count] / np.maximum(table.topic_sizes[:count, None], 1)
    top = sheet.add_shares(header, names, shares, table.directions[:count])
    bars = min(count, _MOST_BARS)
    series = [sheet.series(top, bars, 1 + n) for n in range(min(len(table.groups), _MOST_SERIES))]
    sheet.add_chart({"type": "bar", "subtype": "stacked"}, "Predicted labels", series, bars)
    sheet.add_counts(header, names, table.counts[:count])


def _rows(book: Any, topics: TopicList) -> None:
    if not (topics.dataset and topics.prediction and topics.other):
        return
    dataset, results = topics.dataset, topics.prediction.columns()
    results["topic"] = [name or topics.other.name for name in results["topic"]]
    columns = dict(dataset.columns)
    if not dataset.text_columns or not columns.keys() >= set(dataset.text_columns):
        results = {"text": dataset.texts, **results}
    for name, cells in zip(unused_names(results, list(columns)), results.values(), strict=True):
        columns[name] = ["|".join(cell) if isinstance(cell, list) else cell for cell in cells]
    if too_long := sum(_is_too_long(cell) for cells in columns.values() for cell in cells):
        logger.warning(
            'The sheet "Rows" shows only the start of %s. An Excel cell holds %s characters.',
            counted(too_long, "text"),
            f"{MAX_CELL_CHARACTERS:,}",
        )
    sheets = Sheets(book, list(columns), ".", "Rows")
    sheets.write([list(map(_fitting, row)) for row in zip(*columns.values(), strict=True)])
    sheets.finish_sheet()


def _is_too_long(cell: Any) -> bool:
    return isinstance(cell, str) and len(cell) > MAX_CELL_CHARACTERS


def _fitting(cell: Any) -> Any:
    return f"{cell[: MAX_CELL_CHARACTERS - 1]}…" if _is_too_long(cell) else cell


def _largest(topics: list[Topic], count: int) -> list[int]:
    return sorted(range(len(topics)), key=lambda place: -topics[place].size)[:count]


def _example(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _EXAMPLE_CHARACTERS else f"{line[:_EXAMPLE_CHARACTERS]}…"
