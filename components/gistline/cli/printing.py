"""What commands print. Users' text is shown as text, never as markup or terminal escapes."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gistline.workflow.topics import Topic

# Control characters, and the marks that reverse the direction of what follows them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDTH_IN_A_FILE = 160
_MOST_LEANS = 3


def printable(text: object) -> str:
    """`text` with anything that a terminal would obey spelt out as an escape."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def excerpt(text: object, length: int = 100) -> str:
    """The start of `text`, on one line."""
    line = " ".join(str(text).split())
    return line if len(line) <= length else f"{line[: length - 3]}..."


def say(line: object = "") -> None:
    print(printable(line))


def print_json(values: Any) -> None:
    print(json.dumps(values, indent=2, ensure_ascii=sys.stdout.encoding.lower() != "utf-8"))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers and percentages are set to the right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[printable(cell) for cell in row] for row in rows]
    table = Table(box=None, pad_edge=False)
    for column, name in enumerate(header):
        numeric = all(re.fullmatch(r"[-+\d.,%]*", row[column]) for row in cells)
        table.add_column(
            Text(printable(name)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in cells:
        table.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else _WIDTH_IN_A_FILE)
    for line in console.render_lines(table, pad=False):
        print("".join(segment.text for segment in line).rstrip())


def print_topics(topics: Iterable["Topic"]) -> None:
    """Each topic's words, then its leans and typical texts where it has them."""
    for topic in topics:
        coherence = "" if topic.coherence is None else f", coherence {topic.coherence:.2f}"
        say(f"{topic.id:>3}  {topic.name}  ({topic.weight:.0%} of the words{coherence})")
        say(f"     {', '.join(topic.words)}")
        for entry in [entry for entry in topic.leans if entry.low > 1][:_MOST_LEANS]:
            say(
                f"     Leans to {excerpt(entry.group, 40)}: {entry.share:.0%} here, "
                f"{entry.overall:.0%} overall (lift {entry.lift:.2f}, "
                f"95% interval {entry.low:.2f} to {entry.high:.2f})"
            )
        for typical in topic.typical:
            say(f"     Row {typical.row} ({typical.share:.0%}): {excerpt(typical.text)}")
