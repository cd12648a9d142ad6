"""Image versions of the bars that the page draws in HTML: terms, topics and labels."""

from collections.abc import Sequence
from itertools import islice
from math import ceil

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gistline.report.contents import Contents
from gistline.report.figures import BLUE, new_chart, tick_label
from gistline.report.terms import ANY_LENGTH, MOST_LABELS, Terms
from gistline.workflow.themes import Topic

_MOST_PANELS = 12
_TOPICS_A_PANEL = 50
_BAR_INCHES = 0.18

Bars = Sequence[tuple[str, float]]


def bar_charts(contents: Contents) -> dict[str, Figure]:
    """By name, the charts that apply."""
    charts = {
        "terms" if length == ANY_LENGTH else f"terms-{length}": _terms(terms)
        for length, terms in contents.terms.items()
    }
    if contents.topics:
        charts["topics"] = _topics(contents.topics)
    if counts := list(contents.data.label_counts.items())[:MOST_LABELS]:
        charts["labels"], axes = new_chart(6, 1.2 + _BAR_INCHES * len(counts))
        _bars(axes, counts).set_xlabel("Texts")
    return charts


def _terms(terms: Terms) -> Figure:
    shown = list(islice(terms.items(), _MOST_PANELS))
    figure, panels = _panels(len(shown), 3, max(len(strongest) for _, strongest in shown))
    for axes, (label, strongest) in zip(panels, shown, strict=True):
        _bars(axes, strongest).set(title=tick_label(label), xlabel="Weight")
    return figure


def _topics(topics: Sequence[Topic]) -> Figure:
    bars = [(topic.name, topic.size) for topic in topics]
    starts = range(0, len(bars), _TOPICS_A_PANEL)
    figure, panels = _panels(len(starts), 2, min(len(bars), _TOPICS_A_PANEL), 5.5)
    for axes, start in zip(panels, starts, strict=True):
        _bars(axes, bars[start : start + _TOPICS_A_PANEL]).set_xlabel("Share of the texts")
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=1))
    return figure


def _panels(count: int, across: int, bars: int, width: float = 4.2) -> tuple[Figure, list[Axes]]:
    """Panels on one scale, in rows of `across`."""
    columns, rows = min(count, across), ceil(count / across)
    figure = Figure((width * columns, rows * (1 + _BAR_INCHES * bars)), layout="constrained")
    first = figure.add_subplot(rows, columns, 1)
    others = (figure.add_subplot(rows, columns, at, sharex=first) for at in range(2, count + 1))
    return figure, [first, *others]


def _bars(axes: Axes, bars: Bars) -> Axes:
    axes.barh(range(len(bars)), [value for _, value in bars], color=BLUE, height=0.72)
    axes.set_yticks(range(len(bars)), [tick_label(name, 36) for name, _ in bars])
    axes.set_ylim(max(len(bars), 1) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return axes
