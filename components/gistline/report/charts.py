"""The charts that the page shows as images."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gistline.report.contents import Contents, DataSummary
from gistline.report.figures import (
    BLUE,
    BLUES,
    GREY,
    INK,
    ORANGE,
    new_chart,
    tick_label,
    widest_inches,
)
from gistline.report.scores import Scores
from gistline.report.terms import MOST_LABELS
from gistline.report.topics import topics_over_time
from gistline.report.tuning import Tuning

_MOST_NUMBERED_SIDE = 14
_MOST_SETTINGS = 30
_AXIS_TITLE_INCHES = 0.6


def page_charts(contents: Contents) -> dict[str, Figure]:
    """By name, the charts that apply."""
    charts = {"lengths": _lengths(contents.data)}
    if scores := contents.scores:
        if not contents.seen:
            charts |= {"calibration": _calibration(scores), "coverage": _coverage(scores)}
        if scores.evaluation.confusion:
            charts["confusion"] = _confusion(scores)
    if timeline := contents.themes.timeline:
        charts["topics-over-time"] = topics_over_time(contents.themes.with_other, timeline)
    if tuning := contents.tuning:
        charts |= {"tuning-heat-map": _heat_map(tuning), "tuning-box-plot": _box_plot(tuning)}
    if curve := contents.training.learning_curve:
        charts["learning-curve"] = _learning_curve(curve)
    return charts


def _lengths(data: DataSummary) -> Figure:
    figure, axes = new_chart()
    # A few huge texts would squeeze all the others into one bar, so the last bar takes them in.
    end = max(int(np.percentile(data.lengths, 99.5)), data.usual_limit) + 1
    step = end // 40 + 1
    edges = np.arange(0, end + step + 1, step) - 0.5
    axes.hist(np.minimum(data.lengths, end), edges.tolist(), color=BLUE, rwidth=0.88)
    axes.axvline(data.usual_limit, color=ORANGE, linestyle="--", label="Mean + 2 deviations")
    axes.set(xlabel="Words and punctuation marks", ylabel="Texts")
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.grid(axis="y")
    figure.legend(loc="outside upper right")
    return figure


def _calibration(scores: Scores) -> Figure:
    figure, axes = new_chart()
    confidence = [mean for mean, _ in scores.calibration]
    value, low, high = np.array([accuracy for _, accuracy in scores.calibration]).T
    start = max(min(*confidence, *value) - 0.08, 0)
    axes.plot([start, 1], [start, 1], color=GREY, linestyle="--", label="Perfectly honest")
    bars = [value - low, high - value]
    axes.errorbar(confidence, value, bars, color=BLUE, marker="o", elinewidth=1, label="This model")
    axes.set(xlabel="How sure the model is", ylabel="How often it is right")
    axes.legend(loc="upper left")
    _in_percent(axes)
    return figure


def _coverage(scores: Scores) -> Figure:
    figure, axes = new_chart()
    shares = [kept.share for kept in scores.curve]
    value, low, high = np.array([kept.accuracy for kept in scores.curve]).T
    axes.fill_between(shares, low, high, color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(shares, value, color=BLUE, marker="o", markevery=[0])
    axes.set(xlabel="Texts kept, surest first", ylabel="Accuracy on those kept", xlim=(0, 1.03))
    axes.set_ylim(max(value.min() - 0.03, 0), min(value.max() + 0.05, 1.004))
    _in_percent(axes)
    return figure


def _confusion(scores: Scores) -> Figure:
    labels = sorted(row.label for row in scores.labels[:MOST_LABELS])
    rows = [scores.evaluation.confusion.get(label, {}) for label in labels]
    counts = np.array([[row.get(label, 0) for label in labels] for row in rows])
    shares = counts / np.array([[sum(row.values()) or 1] for row in rows])
    if len(labels) <= _MOST_NUMBERED_SIDE:
        side = max(4.4, 0.8 + widest_inches(map(tick_label, labels)) + 0.45 * len(labels))
        figure, axes = new_chart(side, side - 2 * (len(labels) < 3))
        _grid(axes, shares, labels, labels, [[f"{count:,}" for count in row] for row in counts])
    else:
        side = 2.5 + 0.105 * len(labels)
        figure, axes = new_chart(side, side)
        # The square root keeps a confusion of a few texts visible beside the diagonal.
        _grid(axes, np.sqrt(shares), labels, labels, [])
        axes.tick_params(labelsize=6.5)
    axes.set(xlabel="The model's answer", ylabel="The label in the data")
    return figure


def _heat_map(tuning: Tuning) -> Figure:
    best_rows = np.sort(np.argsort(-np.nanmax(tuning.means, axis=1))[:_MOST_SETTINGS])
    means, rows = tuning.means[best_rows], [tuning.rows[row] for row in best_rows]
    margin = 0.7 + widest_inches(tick_label(row, 40) for row in rows)
    figure, axes = new_chart(max(4.4, margin + 0.52 * means.shape[1]), 1.2 + 0.42 * len(rows))
    # One hopeless setting would otherwise leave all the good ones in a single shade.
    floor, best = np.nanpercentile(means, 15), np.nanmax(means)
    shades = np.clip((means - floor) / (best - floor or 1), 0, 1)
    cells = [["" if np.isnan(mean) else f"{mean:.3f}" for mean in row] for row in means]
    _grid(axes, shades, rows, tuning.columns, cells, 40)
    axes.set(xlabel=tick_label(tuning.across), ylabel=tick_label(tuning.down))
    return figure


def _box_plot(tuning: Tuning) -> Figure:
    """The folds' scores: of each row of the heat map at its best, or else of each column."""
    boxes = dict(zip(tuning.columns, tuning.folds[0], strict=True))
    if tuning.down:
        bests = zip(tuning.rows, np.nanargmax(tuning.means, axis=1), tuning.folds, strict=True)
        boxes = {
            f"{tick_label(row, 28)} ({tuning.across} = {tuning.columns[best]})": folds[best]
            for row, best, folds in bests
        }
    names = sorted(boxes, key=lambda name: -boxes[name].mean())[:_MOST_SETTINGS]
    figure, axes = new_chart(max(4.4, 3 + 0.07 * max(map(len, names))), 1.2 + 0.42 * len(names))
    axes.boxplot(
        [boxes[name] for name in names],
        tick_labels=[tick_label(name, 48) for name in names],
        orientation="horizontal",
        widths=0.55,
        patch_artist=True,
        boxprops={"facecolor": "#d6e4fb", "edgecolor": BLUE},
        medianprops={"color": ORANGE, "linewidth": 2},
    )
    axes.set(xlabel="Score on each fold", ylabel="" if tuning.down else tick_label(tuning.across))
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.invert_yaxis()
    axes.grid(axis="x")
    return figure


def _learning_curve(curve: Sequence[Mapping[str, float]]) -> Figure:
    figure = Figure((4.4, 3.8), layout="constrained")
    epochs = [point["epoch"] for point in curve]
    panels = (("dev_score", "Validation score", BLUE), ("loss", "Training loss", ORANGE))
    for axes, (key, title, colour) in zip(figure.subplots(2, sharex=True), panels, strict=True):
        axes.plot(epochs, [point[key] for point in curve], color=colour, marker="o", markersize=4)
        axes.set_ylabel(title)
        axes.grid(axis="y")
    axes.set_xlabel("Epoch")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


def _grid(
    axes: Axes,
    shades: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Sequence[Sequence[str]],
    longest: int = 24,
) -> None:
    """A table of squares shaded from 0 to 1, with `cells` written in them."""
    axes.imshow(shades, cmap=BLUES, vmin=0, vmax=1, aspect="auto", interpolation="none")
    across, down = list(map(tick_label, columns)), [tick_label(row, longest) for row in rows]
    figure_width = axes.figure.bbox.width / axes.figure.dpi
    column_width = (figure_width - _AXIS_TITLE_INCHES - widest_inches(down)) / len(across)
    axes.set_xticks(
        range(len(across)), across, rotation=90 * (widest_inches(across) > column_width)
    )
    axes.set_yticks(range(len(down)), down)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for row, line in enumerate(cells):
        for column, cell in enumerate(line):
            colour = "white" if shades[row, column] > 0.65 else INK
            axes.text(column, row, cell, color=colour, ha="center", va="center")


def _in_percent(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid()
