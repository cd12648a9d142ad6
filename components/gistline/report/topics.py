"""The report's sentences on topics, and its chart of them over time."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gistline.data.phrases import counted
from gistline.models.topics.contrast import Breakdown
from gistline.models.topics.trends import Timeline
from gistline.report.figures import new_chart, tick_label
from gistline.report.phrasing import quoted
from gistline.workflow.themes import Topic, TopicList

_MOST_LINES, _MOST_CHANGES = 6, 3
_FEWEST_TEXTS = 20


def topic_findings(topics: TopicList) -> Iterator[tuple[Literal["note", "warning"], str, str]]:
    """The tone, headline and detail of each finding."""
    if topics.caution:
        yield "warning", "The topics come from few texts.", topics.caution
    largest, shown = max(topics, key=lambda topic: topic.size), topics.with_other
    detail = f"The largest, {quoted(largest.name)}, has {largest.size:.0%} of the texts."
    if topics.other and topics.other.texts:
        detail += f" {topics.other.size:.0%} fit no topic."
    if table := topics.labels or topics.predicted:
        detail += _widest_label_gap(topics, table, "labelled" if topics.labels else "predicted")
    yield "note", f"The texts fall into {counted(len(topics), 'topic')}.", detail
    if topics.groups and topics.groups is not topics.labels:
        yield "note", *_group_finding(shown, topics.groups)
    if topics.timeline:
        changes, headline = topics.changes(), "No topic rises or falls beyond chance."
        if changes:
            headline = f"Change over time is beyond chance in {counted(len(changes), 'topic')}."
        yield "note", headline, " ".join(changes[:_MOST_CHANGES])


def topics_over_time(topics: list[Topic], timeline: Timeline) -> Figure:
    """The shares of the topics that rise or fall, and then of the largest."""
    figure, axes = new_chart(7.5, 4.2)
    table = timeline.table
    # The shares of a period with a handful of texts swing so widely that they would hide the rest.
    enough = min(_FEWEST_TEXTS, table.group_sizes.max() / 10)
    shares = np.where(table.group_sizes >= enough, table.shares_of_groups, np.nan)
    order = sorted(range(len(topics)), key=lambda at: (not topics[at].trend, -topics[at].size))
    order = order[:_MOST_LINES]
    lines = [
        axes.plot(shares[place], marker=marker, markersize=3.5)[0]
        for place, marker in zip(order, "osD^vP", strict=False)
    ]
    names = [tick_label(topics[place].name, 40) for place in order]
    figure.legend(lines, names, loc="outside lower center", ncols=2)
    ticks = range(0, len(table.groups), len(table.groups) // 7 + 1)
    axes.set_xticks(ticks, [table.groups[tick] for tick in ticks])
    axes.set(ylabel=f"Share of the {timeline.unit}'s texts", ylim=(0, None))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    return figure


def _widest_label_gap(topics: list[Topic], table: Breakdown, verb: str) -> str:
    """A sentence on the topic in which a label is furthest above its overall share, if any is."""
    pairs = [(t, e) for at, t in enumerate(topics) for e in table.lifts(at) if e.direction > 0]
    if not pairs:
        return ""
    topic, entry = max(pairs, key=lambda pair: pair[1].share - pair[1].overall)
    return (
        " The widest gap between a label's share in a topic and its share overall is in "
        f"{quoted(topic.name)}: {entry.share:.0%} of its texts are {verb} {quoted(entry.group)}, "
        f"against {entry.overall:.0%} of all texts."
    )


def _group_finding(topics: list[Topic], table: Breakdown) -> tuple[str, str]:
    pairs = [(topic, entry) for topic in topics for entry in topic.leans if entry.direction]
    if not pairs:
        return f"The topics do not differ by {quoted(table.title)} beyond chance.", ""
    topic, entry = max(pairs, key=lambda pair: abs(pair[1].share_of_group - pair[0].size))
    return f"The topics differ by {quoted(table.title)}.", (
        f"The widest gap is in {quoted(entry.group)}: {entry.share_of_group:.0%} of its texts are "
        f"about {quoted(topic.name)}, against {topic.size:.0%} of all texts."
    )
