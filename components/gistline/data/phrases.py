"""Counts and lists as the messages of this layer word them."""

from collections.abc import Iterable, Sequence


def counted(number: int, noun: str) -> str:
    """Give "1 row" or "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[object], most: int = 5) -> str:
    """Name the first few items on one line, and count the others."""
    names = [" ".join(str(item).split())[:80] for item in items]
    others = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + others


def rows_named(rows: Sequence[int | str]) -> str:
    """Give "2 rows (4, 9)"."""
    return f"{counted(len(rows), 'row')} ({listed(rows)})"
