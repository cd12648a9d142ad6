"""Whether a table's first row names its columns or is its first record."""

import re
from collections import Counter
from collections.abc import Callable
from statistics import fmean

from gistline.data.cells import DATE, NUMBER, word_count
from gistline.data.labels import label_key
from gistline.data.names import KNOWN_NAMES, TEXT_NAMES, last_word, name_key

# Usual names of columns, beside those that say which column is the text or the label.
_USUAL_NAMES = KNOWN_NAMES | frozenset(
    """answer answers complaint complaints date details email emails input issue name note notes
    opinion posts questions remark remarks reply response responses subject summary ticket tickets
    verbatim avis reseña bewertung отзыв 备注 评价 反馈 留言 コメント レビュー""".split()  # noqa: SIM905
)
# Such as review_text, reviewText or Q1.
_IDENTIFIER = re.compile(r"\w+_\w+|[a-z]+([A-Z][a-z]+)+|[A-Za-z]\d+")
_MOST_COLUMNS_WEIGHED = 200


def is_usual_name(cell: str) -> bool:
    """Whether columns are often called this."""
    return len(cell) < 50 and name_key(cell) in _USUAL_NAMES


def is_header(row: list[str], below: list[list[str]]) -> bool | None:
    """Whether `row` names the columns of the rows below it. None if both readings are likely."""
    filled = [cell for cell in row if cell]
    # pandas numbers the columns that it has no names for.
    if filled == [str(number) for number in range(len(filled))] or all(map(is_usual_name, filled)):
        return True
    if len(row) == 1:
        return _names_lone_column(row[0], [other[0] for other in below if other[0]])
    weight = sum(
        _weigh(cell, [other[at] for other in below if other[at:] and other[at] and other != row])
        for at, cell in enumerate(row[:_MOST_COLUMNS_WEIGHED])
        if cell
    )
    # Names alone, with a usual one among them, may be a header even if the cells repeat them.
    names_alone = not any(_is_sentence(cell) or _is_figure(cell) for cell in filled)
    if weight <= 0 and names_alone and any(map(is_usual_name, filled)):
        return None
    return weight > 0 if weight else None


def _names_lone_column(cell: str, column: list[str]) -> bool | None:
    """With no second column to compare, a short first text is a text unless it reads as a name."""
    if _IDENTIFIER.fullmatch(cell):
        return True
    short = word_count(cell) <= 3 and not _is_sentence(cell)
    ends_in_a_name = short and last_word(cell) in TEXT_NAMES
    lone_lower_case = short and cell.islower() and _few(column, str.islower)
    lone_question = _is_question(cell) and _few(column, _is_question)
    return None if ends_in_a_name or lone_lower_case or lone_question else False


def _few(column: list[str], matches: Callable[[str], bool]) -> bool:
    return sum(map(matches, column)) < len(column) / 20


def _weigh(cell: str, column: list[str]) -> int:
    """Above zero if the cell looks like the name of this column, below if like one of its cells."""
    cell, column = cell[:200], [other[:200] for other in column]
    if _is_figure(cell):
        return -2 if any(map(_is_figure, column)) else 0
    if column and all(map(_is_figure, column)):
        return 4
    counts = Counter(map(label_key, column))
    # A label comes again in its column, and so does the pattern of an id such as T-14.
    if label_key(cell) in counts or _digit_pattern(cell) in set(map(_digit_pattern, column)) - {""}:
        return -2
    if is_usual_name(cell):
        return 3
    if _is_question(cell):
        return 1 if _few(column, _is_question) else -1
    if _is_sentence(cell):
        return -3
    if 0 < len(counts) <= 10 and min(counts.values()) >= 3:
        return 2
    return int(bool(_IDENTIFIER.fullmatch(cell)) or fmean(map(len, column or [""])) > 2 * len(cell))


def _digit_pattern(cell: str) -> str:
    pattern, numbers = re.subn(r"\d+", "0", cell)
    return pattern if numbers else ""


def _is_question(cell: str) -> bool:
    return cell.endswith(("?", "？", ":", "："))


def _is_sentence(cell: str) -> bool:
    words = word_count(cell)
    return words > 4 or (words > 1 and cell.endswith((".", "!", "。", "！")))


def _is_figure(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or DATE.fullmatch(cell))
