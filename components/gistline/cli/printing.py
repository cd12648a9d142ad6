"""What commands print. Users' text is shown as text, never as markup or terminal escapes."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from gistline.data.phrases import counted

if TYPE_CHECKING:
    from gistline.models.topics.contrast import Breakdown
    from gistline.workflow.themes import Topic, TopicList

# Control characters, and the marks that reverse the direction of what follows them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDTH_IN_A_FILE = 160
_MOST_LEANS = 3
_GROUPS_AT_ONCE = 6
_MARKS = {1: "+", 0: " ", -1: "-"}


def printable(text: object) -> str:
    """`text` with anything that a terminal would obey spelt out as an escape."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def excerpt(text: object, length: int = 100) -> str:
    """The start of `text`, on one line."""
    line = " ".join(str(text).split())
    return line if len(line) <= length else f"{line[: length - 3]}..."


def say(line: object = "") -> None:
    """Print one line."""
    print(printable(line))


def print_json(values: Any) -> None:
    """Print `values`, escaped to ASCII only if the output cannot hold more."""
    print(json.dumps(values, indent=2, ensure_ascii=sys.stdout.encoding.lower() != "utf-8"))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers and percentages are set to the right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[printable(cell) for cell in row] for row in rows]
    table = Table(box=None, pad_edge=False)
    for column, name in enumerate(header):
        numeric = all(re.fullmatch(r"[-+\d.,% ]*", row[column]) for row in cells)
        table.add_column(
            Text(printable(name)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in cells:
        table.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_FILE)
    for line in console.render_lines(table, pad=False):
        print("".join(segment.text for segment in line).rstrip())


def print_topics(topics: Iterable["Topic"]) -> None:
    """Each topic's size and words, then its labels and typical texts where it has them."""
    for topic in topics:
        size = f"{topic.weight:.0%} of the words"
        if topic.texts is not None:
            size = f"{counted(topic.texts, 'text')}, {topic.size:.0%}"
        coherence = "" if topic.coherence is None else f", coherence {topic.coherence:.2f}"
        say(f"{'' if topic.id is None else topic.id:>3}  {topic.name}  ({size}{coherence})")
        say(f"     {', '.join(topic.words) or 'These texts fit no topic.'}")
        for entry in [entry for entry in topic.leans if entry.direction > 0][:_MOST_LEANS]:
            say(
                f"     Leans to {excerpt(entry.group, 40)}: {entry.share:.0%} here, "
                f"{entry.overall:.0%} overall (lift {entry.lift:.2f}, "
                f"95% interval {entry.low:.2f} to {entry.high:.2f})"
            )
        commonest = sorted(topic.predicted, key=lambda entry: -entry.texts)[:_MOST_LEANS]
        if shares := [
            f"{excerpt(entry.group, 40)} {entry.share:.0%}{_MARKS[entry.direction]}".rstrip()
            for entry in commonest
            if entry.texts
        ]:
            say(f"     Predicted: {', '.join(shares)}")
        for typical in topic.typical:
            share = "" if topic.id is None else f" ({typical.share:.0%})"
            say(f"     Row {typical.row}{share}: {excerpt(typical.text)}")


def print_topic_tables(topics: "TopicList", by_group: bool) -> None:
    """The tables by group and over time, and the changes that are beyond chance."""
    if by_group and topics.groups:
        say(f"\nTexts by {topics.groups.title}")
        _print_breakdown(topics.with_other, topics.groups)
        if not topics.groups.directions.any():
            say("No group differs from the others beyond chance.")
    if topics.timeline:
        say(f"\nTexts by {topics.timeline.unit}")
        _print_breakdown(topics.with_other, topics.timeline.table)
        for sentence in topics.changes() or ["No topic rises or falls beyond chance."]:
            say(sentence.replace("“", '"').replace("”", '"'))
    if topics.predicted or topics.timeline or (by_group and topics.groups):
        say("\n+ and - mark shares above and below chance, allowing for the number of comparisons.")


def _print_breakdown(topics: Sequence["Topic"], table: "Breakdown") -> None:
    """A row for each topic. Many groups are shown a few at a time, so that they fit a terminal."""
    for start in range(0, len(table.groups), _GROUPS_AT_ONCE):
        shown = range(len(table.groups))[start : start + _GROUPS_AT_ONCE]
        rows = [
            [excerpt(topic.name, 40)]
            + [
                f"{table.counts[row, at]:,} {table.shares_of_groups[row, at]:4.0%}"
                f"{_MARKS[table.directions[row, at]]}"
                for at in shown
            ]
            for row, topic in enumerate(topics)
        ]
        total = ["all texts", *(f"{table.group_sizes[at]:,} 100% " for at in shown)]
        print_table(["topic", *(excerpt(table.groups[at], 24) for at in shown)], [*rows, total])
        say()
