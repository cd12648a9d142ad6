"""Runs Python code once for each word type, and spreads its answer over every token."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gistline.native.compiling import kernel
from gistline.native.table import MISSING, empty_table, insert, look_up, make_table, number_distinct
from gistline.text.tokens import Tokens

MAX_TYPES = 1 << 19
_NOTHING = np.empty(0, np.int64)

Answer = Callable[[list[str]], Sequence[int] | np.ndarray]


class TypeCache:
    """A bounded, thread-safe memo from spellings to integers. It starts afresh when full."""

    def __init__(self, keys: np.ndarray = _NOTHING, values: np.ndarray = _NOTHING) -> None:
        """It never forgets these first entries."""
        self._kept = keys, values
        self._lock = threading.Lock()
        self._table, self._size = make_table(keys, values), len(keys)

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[Any, ...]:
        return TypeCache, self._kept

    def map(
        self, tokens: Tokens, answer: Answer, remember: bool = True, new_plain_word: int = MISSING
    ) -> np.ndarray:
        """One integer a token. `answer` is asked once about each new spelling, and never gives -1.

        new_plain_word: The value of any plain word that is new, to spare asking about those.
        """
        if tokens.shared_map and remember:
            return tokens.shared_map(self, answer)
        if tokens.distinct:
            return self.map(tokens.distinct, answer, remember, new_plain_word).take(tokens.keys)
        if not tokens.flags_plain_words:
            new_plain_word = MISSING
        values, missing, firsts = _recall(self._table, tokens.keys, new_plain_word)
        if len(firsts):
            answers = np.asarray(answer(tokens.spell(firsts)), np.int64)
            _fill(values, missing, answers)
            if remember and len(firsts) <= MAX_TYPES:
                self._store(tokens.keys[firsts], answers)
        return values

    def entries(self) -> tuple[np.ndarray, np.ndarray]:
        slots = np.flatnonzero(self._table[:, 0])
        return self._table[slots, 0], self._table[slots, 1]

    def _store(self, keys: np.ndarray, values: np.ndarray) -> None:
        with self._lock:
            table = self._table
            self._size += len(keys)
            entries: tuple[np.ndarray, np.ndarray] | None
            if self._size > len(self._kept[0]) + MAX_TYPES:
                entries, self._size = self._kept, len(self._kept[0]) + len(keys)
            else:
                entries = self.entries() if 2 * self._size > len(table) else None
            if entries is not None:
                table = empty_table(self._size)
                insert(table, *entries)
            insert(table, keys, values)
            self._table = table


@kernel
def _recall(
    table: np.ndarray, keys: np.ndarray, new_plain_word: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, the places that lack one, and the first of those for each spelling.

    A place that lacks a value holds the number of its spelling.
    """
    values, missing, count = look_up(table, keys), np.empty(len(keys), np.int64), 0
    for i in range(len(keys)):
        if values[i] == MISSING:
            if keys[i] & 1 and new_plain_word != MISSING:
                values[i] = new_plain_word
            else:
                missing[count] = i
                count += 1
    return values, missing[:count], number_distinct(keys, missing[:count], values)


@kernel
def _fill(values: np.ndarray, missing: np.ndarray, answers: np.ndarray) -> None:
    for place in missing:
        values[place] = answers[values[place]]
