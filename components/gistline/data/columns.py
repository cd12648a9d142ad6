"""Which columns hold the text and the label: as the user said, or inferred from a sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from gistline.data import names
from gistline.data.cells import DATE, NUMBER, cell_text, is_blank, word_count
from gistline.data.labels import find_separator, label_key, parse_cell
from gistline.data.options import ReadOptions
from gistline.data.phrases import listed
from gistline.data.table import Table
from gistline.errors import GistlineError

Sample = Sequence[list[Any]]


@dataclass(frozen=True)
class Profile:
    """What the filled cells of one column look like."""

    position: int
    name: str
    filled: int
    distinct: int
    # The mean number of words in a cell; numbers, dates and lists count as none.
    words: float
    dated: bool

    @classmethod
    def of(cls, position: int, name: str, sample: Sample) -> "Profile":
        cells = [row[position] for row in sample if not is_blank(row[position])]
        openings = [cell[:400].strip() if isinstance(cell, str) else cell for cell in cells]
        texts = [cell_text(cell) for cell in openings]
        dates = [bool(DATE.fullmatch(text)) for text in texts]
        words = [
            word_count(cell)
            if isinstance(cell, str) and not date and not NUMBER.fullmatch(cell)
            else 0
            for cell, date in zip(openings, dates, strict=True)
        ]
        dated = sum(dates) > len(cells) / 2
        return cls(position, name, len(cells), len(set(texts)), fmean(words or [0]), dated)

    @property
    def named_as_text(self) -> bool:
        return names.last_word(self.name) in names.TEXT_NAMES

    @property
    def named_as_label(self) -> bool:
        word = names.last_word(self.name)
        return word in names.CERTAIN_LABEL_NAMES or word in names.LIKELY_LABEL_NAMES


def find_column(table: Table, wanted: str) -> int | None:
    """The position of the column with this name (exactly, then loosely) or 1-based number."""
    if wanted in table.columns:
        return table.columns.index(wanted)
    keys = [names.name_key(name) for name in table.columns]
    if names.name_key(wanted) in keys:
        return keys.index(names.name_key(wanted))
    if wanted.isdecimal() and 1 <= int(wanted) <= len(keys):
        return int(wanted) - 1
    return None


def require_column(table: Table, wanted: str, flag: str | None) -> int:
    """As `find_column`, but a column that is not there is an error."""
    position = find_column(table, str(wanted))
    if position is None:
        raise _question(table, f'has no column "{wanted}"', flag)
    return position


def choose_text(table: Table, sample: Sample, options: ReadOptions) -> list[int]:
    """The positions of the text columns."""
    if options.text:
        return [require_column(table, wanted, "--text") for wanted in options.text]
    if table.fixed_roles:
        return [table.columns.index("text")]
    # A made-up name such as "column 2" says nothing about another file.
    preferred = [
        position
        for position in (find_column(table, wanted) for wanted in options.preferred_text)
        if position is not None and table.columns[position] not in table.unnamed
    ]
    if preferred and len(preferred) == len(options.preferred_text):
        return preferred
    if len(table.columns) == 1:
        return [0]
    label = find_column(table, options.label) if options.label else None
    profiles = [found for found in _profiles(table, sample) if found.position != label]
    candidates = _text_candidates(profiles)
    if len(candidates) == 1:
        return [candidates[0].position]
    # It does settle a doubt, though.
    if options.preferred_text and {found.name for found in candidates} >= {*options.preferred_text}:
        return [table.columns.index(name) for name in options.preferred_text]
    if not candidates:
        raise _question(table, "has no column of prose", "--text")
    choices = listed(found.name for found in candidates)
    raise _question(table, f"has several columns that could be the text ({choices})", "--text")


def choose_label(table: Table, sample: Sample, text: list[int], options: ReadOptions) -> list[int]:
    """The position of the label column, those of several yes/no columns, or none."""
    if options.ignore_labels:
        return []
    if options.label:
        whole = find_column(table, options.label) is not None
        wanted = [options.label] if whole else options.label.split(",")
        positions = [require_column(table, name.strip(), "--label") for name in wanted]
        if set(positions) & set(text):
            raise _question(table, f'cannot have "{options.label}" as text and label', "--label")
        return positions
    if table.fixed_roles:
        return [table.columns.index("label")] if "label" in table.columns else []
    if preferred := options.preferred_label:
        wanted = [preferred] if preferred in table.columns else preferred.split(",")
        if set(wanted) <= set(table.columns) - table.unnamed:
            return [table.columns.index(name) for name in wanted]
    profiles = [found for found in _profiles(table, sample) if found.position not in text]
    candidates = _label_candidates([found for found in profiles if found.filled], table, sample)
    candidates = [found for found in candidates if found.name == preferred] or candidates
    if len(candidates) > 1:
        choices = listed((found.name for found in candidates), 10)
        flag = "--label"
        if all(found.distinct == 2 for found in candidates):
            pair = ",".join(found.name for found in candidates[:2])
            flag += f', or several yes/no columns as in --label "{pair}"'
        raise _question(table, f"has several columns that could be the label ({choices})", flag)
    return [found.position for found in candidates]


def unread_prose(table: Table, sample: Sample, used: list[int]) -> list[str]:
    """The names of other columns that read like texts, such as a subject beside a body."""
    return [
        found.name
        for found in _profiles(table, sample)
        if found.position not in used
        and found.name not in table.unnamed
        and found.words >= 3
        and found.distinct > len(sample) / 10
    ]


def join_text(cells: list[Any], positions: list[int]) -> str:
    """A row's text: its text columns, with a blank line between them."""
    if len(positions) == 1:
        return cell_text(cells[positions[0]])
    return "\n\n".join(cell_text(cells[index]) for index in positions if not is_blank(cells[index]))


def _profiles(table: Table, sample: Sample) -> list[Profile]:
    return [
        Profile.of(position, name, sample)
        for position, name in enumerate(table.columns)
        if name not in table.nested.values()
    ]


def _text_candidates(profiles: list[Profile]) -> list[Profile]:
    worded = [found for found in profiles if found.words > 0]
    worded = [found for found in worded if not found.named_as_label] or worded
    most_distinct = max((found.distinct for found in worded), default=0)
    prose = [found for found in worded if found.words >= 1.5 and found.distinct > most_distinct / 4]
    prose = prose or [found for found in worded if found.words >= 1.5]
    if not prose:
        worded = [found for found in worded if not names.is_bookkeeping(found.name)]
        named = [found for found in worded if found.named_as_text]
        return named or [found for found in worded if found.distinct > found.filled / 2]
    if plain := [found for found in prose if names.name_key(found.name) == "text"]:
        return plain
    # Names, titles and places have several words too, but far fewer than the text beside them.
    most_words = max(found.words * found.filled for found in prose)
    prose = [
        found
        for found in prose
        if found.words * found.filled > most_words / (6 if found.named_as_text else 2.5)
    ]
    return [found for found in prose if found.named_as_text] or prose


def _label_candidates(profiles: list[Profile], table: Table, sample: Sample) -> list[Profile]:
    certain = [
        found for found in profiles if names.name_key(found.name) in names.CERTAIN_LABEL_NAMES
    ]
    if certain:
        return certain
    possible = [
        found
        for found in profiles
        if not found.dated
        and not names.is_bookkeeping(found.name)
        # Stray cells beside the table are not a column of labels.
        and not (found.name in table.unnamed and found.filled < len(sample) / 2)
    ]
    few = [found for found in possible if _has_few_values(found, sample)]
    named = [found for found in possible if found.named_as_label]
    numbered = [
        found
        for found in profiles
        if names.numbers_labels(found.name) and _has_few_values(found, sample)
    ]
    return [found for found in few if found in named] or few or named or numbered


def _has_few_values(profile: Profile, sample: Sample) -> bool:
    cells = [row[profile.position] for row in sample]
    separator = find_separator(cells)
    uses = [label for cell in cells for label in parse_cell(cell, separator) or ()]
    classes = len({label_key(label) for label in set(uses)})
    return 2 <= classes <= max(2, len(uses) * (0.7 if len(uses) < 20 else 0.5))


def _question(table: Table, problem: str, flag: str | None) -> GistlineError:
    advice = f" Choose one with {flag}." if flag else ""
    return GistlineError(
        f"{table.name} {problem}. Its columns are {listed(table.columns, 30)}.{advice}"
    )
