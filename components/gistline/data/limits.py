"""The stated limits on input, so that an outsized file is refused quickly and clearly."""

from collections.abc import Sequence

from gistline.errors import GistlineError

MAX_TEXT_CHARACTERS = 10_000_000
# A line of a text file, which may hold a longest text and other cells.
MAX_LINE_CHARACTERS = 25_000_000
MAX_TITLE_ROWS = 20
MAX_LABELS = 20_000
MAX_COLUMNS = 16_384
# The limit that calamine sets on the rectangle around the filled cells of a sheet.
MAX_SHEET_CELLS = 100_000_000
MAX_JSON_DEPTH = 64
# Prose compresses to a third or so, and very repetitive tables to a hundredth.
MAX_EXPANSION_RATIO = 200
# A file that expands to no more than this is read whatever its ratio.
FREE_EXPANSION_BYTES = 256 * 2**20
MAX_ARCHIVE_MEMBERS = 5_000_000


def check_text_lengths(texts: Sequence[str], rows: Sequence[int | str] | None = None) -> None:
    """Refuse the longest text if it is over the limit, naming its row or else its position."""
    longest = max(texts, key=len, default="")
    if len(longest) > MAX_TEXT_CHARACTERS:
        position = texts.index(longest)
        raise GistlineError(
            f"The text in row {rows[position] if rows else position + 1} has {len(longest):,} "
            f"characters, and the limit is {MAX_TEXT_CHARACTERS:,}. Split it into shorter texts."
        )


def check_columns(name: str, count: int) -> None:
    """Refuse a table that has too many columns."""
    if count > MAX_COLUMNS:
        raise GistlineError(
            f"{name} has {count:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep only those that you need."
        )


def check_expansion(name: str, packed_bytes: int, expanded_bytes: int) -> None:
    """Refuse a compressed file that has grown out of all proportion."""
    if expanded_bytes > max(FREE_EXPANSION_BYTES, packed_bytes * MAX_EXPANSION_RATIO):
        raise GistlineError(
            f"{name} expands to more than {MAX_EXPANSION_RATIO} times its size. "
            "If you trust it, unpack it and pass its contents."
        )
