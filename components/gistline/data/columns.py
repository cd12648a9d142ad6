"""Columns by name or number, and which of them hold the text."""

from collections.abc import Iterable
from typing import Any

from gistline.data import names
from gistline.data.cells import cell_text, is_blank
from gistline.data.options import ReadOptions
from gistline.data.phrases import listed
from gistline.data.profiles import Profile, Sample
from gistline.data.table import Table
from gistline.errors import GistlineError

# A column with fewer words than this in its mean cell is not prose.
_PROSE_WORDS = 1.5


def find_columns(table: Table, wanted: Iterable[str]) -> list[int | None]:
    """The position of the column with each name (exactly, then loosely) or 1-based number."""
    backwards = list(enumerate(table.columns))[::-1]
    exact = {name: position for position, name in backwards}
    loose = {names.name_key(name): position for position, name in backwards}
    found = []
    for name in wanted:
        numbered = name.isdecimal() and 1 <= int(name) <= len(backwards)
        by_number = int(name) - 1 if numbered else None
        found.append(exact.get(name, loose.get(names.name_key(name), by_number)))
    return found


def find_column(table: Table, wanted: str) -> int | None:
    """As `find_columns`, for one column."""
    return find_columns(table, [wanted])[0]


def require_columns(table: Table, wanted: Iterable[str], flag: str | None) -> list[int]:
    """As `find_columns`, but a column that is not there is an error."""
    given = list(map(str, wanted))
    found = find_columns(table, given)
    if None in found:
        raise column_question(table, f'has no column "{given[found.index(None)]}"', flag)
    return [position for position in found if position is not None]


def column_question(table: Table, problem: str, flag: str | None) -> GistlineError:
    """The error that states a problem, lists the columns and names the option that decides."""
    advice = f" Choose one with {flag}." if flag else ""
    return GistlineError(
        f"{table.name} {problem}. Its columns are {listed(table.columns, 30)}.{advice}"
    )


def choose_text(sample: Sample, options: ReadOptions) -> list[int]:
    """The positions of the text columns."""
    table = sample.table
    if options.text:
        return require_columns(table, options.text, "--text")
    if table.fixed_roles:
        return [table.columns.index("text")]
    if len(table.columns) == 1:
        return [0]
    label = find_column(table, options.label) if options.label else None
    # A made-up name such as "column 2" says nothing about another file.
    preferred = [
        position
        for position in find_columns(table, options.preferred_text)
        if position is not None and table.columns[position] not in table.unnamed
    ]
    if preferred and len(preferred) == len(options.preferred_text):
        _check_preferred(sample, preferred, label)
        return preferred
    profiles = [found for found in sample.eligible if found.position != label]
    candidates = _text_candidates(profiles, unfamiliar=bool(options.preferred_text))
    # Among columns that all look like text, even a made-up name shows which one the model read.
    if options.preferred_text and {found.name for found in candidates} >= {*options.preferred_text}:
        return [table.columns.index(name) for name in options.preferred_text]
    if len(candidates) == 1:
        return [candidates[0].position]
    if not candidates:
        raise column_question(table, "has no column of prose", "--text")
    choices = listed(found.name for found in candidates)
    problem = f"has several columns that could be the text ({choices})"
    raise column_question(table, problem, "--text")


def unread_prose(sample: Sample, used: list[int]) -> list[str]:
    """The names of other columns that read like texts, such as a subject beside a body."""
    taken = set(used)
    return [
        found.name
        for found in sample.eligible
        if found.position not in taken
        and found.name not in sample.table.unnamed
        and found.distinct > len(sample.rows) / 10
        and found.words >= 3
    ]


def join_text(cells: list[Any], positions: list[int]) -> str:
    """A row's text: its text columns, with a blank line between them."""
    if len(positions) == 1:
        return cell_text(cells[positions[0]])
    return "\n\n".join(cell_text(cells[index]) for index in positions if not is_blank(cells[index]))


def _check_preferred(sample: Sample, preferred: list[int], label: int | None) -> None:
    """Stop if the columns with the expected names are blank or flags, and another is prose."""
    expected = [sample.profiles[position] for position in preferred]
    if any(
        found.words >= 4 or (found.words >= _PROSE_WORDS and found.distinct > found.filled / 2)
        for found in expected
    ):
        return
    rivals = [
        found.name
        for found in sample.eligible
        if found.position not in (*preferred, label)
        and found.words >= max(_PROSE_WORDS, 1.5 * max(other.words for other in expected))
        and found.distinct >= max(other.distinct for other in expected)
    ]
    if rivals:
        name = " + ".join(found.name for found in expected)
        problem = f'has prose in {listed(rivals)}, and none in the expected column "{name}"'
        raise column_question(sample.table, problem, "--text")


def _text_candidates(profiles: list[Profile], unfamiliar: bool) -> list[Profile]:
    """The columns that could be the text. `unfamiliar` says that a model's columns are missing."""
    worded = [found for found in profiles if found.words > 0]
    worded = [found for found in worded if not found.named_as_label] or worded
    most_distinct = max((found.distinct for found in worded), default=0)
    prose = [found for found in worded if found.words >= _PROSE_WORDS]
    prose = [found for found in prose if found.distinct > most_distinct / 4] or prose
    if not prose:
        worded = [found for found in worded if not names.is_bookkeeping(found.name)]
        named = [found for found in worded if found.named_as_text]
        return named or [found for found in worded if found.distinct > found.filled / 2]
    if plain := [found for found in prose if names.name_key(found.name) == "text"]:
        return plain
    # Names, titles and places have several words too, but far fewer than the text beside them.
    most_words = max(found.words * found.filled for found in prose)
    longest = [
        found
        for found in prose
        if found.words * found.filled > most_words / (6 if found.named_as_text else 2.5)
    ]
    if named := [found for found in longest if found.named_as_text]:
        return named
    if all(found.proper for found in longest):
        # An address may be longer than the remark beside it.
        others = worded if unfamiliar else prose
        remarks = [it for it in others if not (it.proper or names.is_bookkeeping(it.name))]
        named = [found for found in worded if found.named_as_text]
        return list(dict.fromkeys(longest + remarks + named))
    if unfamiliar:
        # Prediction has no score that would show a wrong choice, so length alone does not decide.
        remarks = [found for found in prose if found.words >= 2 and not found.proper]
        return list(dict.fromkeys(longest + remarks))
    return longest
