"""Counts, lists and notes, as messages to the user word them."""

import logging
from collections.abc import Iterable, Sequence


def counted(number: int, noun: str) -> str:
    """Give "1 row" or "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[object], most: int = 5) -> str:
    """Name the first few items on one line, and count the others."""
    names = [" ".join(str(item).split()) for item in items]
    # A long name keeps its end, where a path has its file and row.
    names = [name if len(name) <= 80 else f"{name[:40]}…{name[-39:]}" for name in names]
    others = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + others


def rows_named(rows: Sequence[int | str]) -> str:
    """Give "2 rows (4, 9)"."""
    return f"{counted(len(rows), 'row')} ({listed(rows)})"


def log_notes(notes: Iterable[str]) -> None:
    """Show each distinct note as a warning."""
    for note in dict.fromkeys(notes):
        logging.getLogger("gistline").warning(note)
