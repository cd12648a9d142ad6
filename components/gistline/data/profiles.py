"""What the cells of each column look like, measured once on a sample of the rows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

from gistline.data import names
from gistline.data.cells import DATE, NUMBER, cell_text, is_blank, word_count
from gistline.data.labels import PRINTED_OBJECTS, label_key, parse_cell
from gistline.data.separators import find_separator
from gistline.data.table import Table

_OPENING_CHARACTERS = 400
_STRUCTURED = ('["', "['", "[]", *PRINTED_OBJECTS)
# An e-mail address, a UUID, a code with five digits or more, or a phone number.
_IDENTIFIER = re.compile(
    r"[^\s@]+@[^\s@]+\.\w+|[\da-f]{8}(-[\da-f]+)*|([^\s\d]*\d){5}\S*|([ +()/-]*\d){7}[\d ()/-]*"
)


class Profile:
    """What the filled cells of one column look like. Slow measures are taken when first needed."""

    def __init__(self, position: int, name: str, cells: Sequence[Any]) -> None:
        self.position, self.name, self._cells = position, name, cells
        # The last word of the column's name says what it holds.
        self.last_word = names.last_word(name)
        self.named_as_text = self.last_word in names.TEXT_NAMES
        self.named_as_label = self.last_word in names.LABEL_NAMES
        counts = Counter(cell if type(cell) is str else cell_text(cell) for cell in cells)
        self._counts = {value: count for value, count in counts.items() if not is_blank(value)}
        # How many cells are not blank, and how many different values they hold.
        self.filled, self.distinct = sum(self._counts.values()), len(self._counts)

    @cached_property
    def _phrases(self) -> Counter[str]:
        """The openings of the cells that are words, and not numbers, dates, lists or objects."""
        phrases: Counter[str] = Counter()
        for cell, count in Counter(cell for cell in self._cells if isinstance(cell, str)).items():
            opening = cell[:_OPENING_CHARACTERS].strip()
            figure = NUMBER.fullmatch(opening) or DATE.fullmatch(opening)
            if opening and not figure and not opening.startswith(_STRUCTURED):
                phrases[opening] += count
        return phrases

    @cached_property
    def words(self) -> float:
        """The mean number of words in a filled cell."""
        total = sum(word_count(phrase) * count for phrase, count in self._phrases.items())
        return total / max(1, self.filled)

    @cached_property
    def proper(self) -> bool:
        """Whether most words are capitalised or numbers, as in names and addresses."""
        words = [word for phrase in self._phrases for word in phrase.split()]
        return sum(word.istitle() or word[0].isdigit() for word in words) > 0.7 * len(words)

    @cached_property
    def dated(self) -> bool:
        """Whether most cells are dates or times."""
        dates = (count for value, count in self._counts.items() if DATE.fullmatch(value.strip()))
        return sum(dates) > self.filled / 2

    @cached_property
    def _classes(self) -> Counter[str]:
        """How often each label would occur, if this were the label column."""
        separator, _ = find_separator(self._counts)
        classes: Counter[str] = Counter()
        for value, count in self._counts.items():
            for label in parse_cell(value, separator) or ():
                classes[label_key(label)] += count
        return classes

    @property
    def few_values(self) -> bool:
        """Whether the column has at least two values, and they repeat as labels do."""
        uses = self._classes.total()
        return 2 <= len(self._classes) <= max(2, uses * (0.7 if uses < 20 else 0.5))

    @property
    def identifiers(self) -> bool:
        """Whether most values are long numbers, codes or e-mail addresses."""
        found = sum(bool(_IDENTIFIER.fullmatch(label[:100])) for label in self._classes)
        return found > len(self._classes) / 2


@dataclass
class Sample:
    """Some of a table's rows, from which its text and label columns are inferred."""

    table: Table
    rows: Sequence[list[Any]]
    # The names of columns that are never inferred to be the text or the label.
    bookkeeping: Collection[str] = ()

    @cached_property
    def profiles(self) -> list[Profile]:
        """A profile of each column, by position."""
        columns = zip_longest(self.table.columns, zip_longest(*self.rows), fillvalue=())
        return [
            Profile(position, str(name), cells) for position, (name, cells) in enumerate(columns)
        ]

    @cached_property
    def eligible(self) -> list[Profile]:
        """The columns that have values and may be inferred to be the text or the label."""
        excluded = {*self.bookkeeping, *self.table.nested.values()}
        return [found for found in self.profiles if found.name not in excluded and found.filled]
