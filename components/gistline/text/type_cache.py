"""Runs Python code once for each word type, and spreads its answer over every token."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gistline.native.table import MISSING, empty_table, insert, look_up, make_table
from gistline.text.tokens import Tokens

MAX_TYPES = 1 << 19
_FEW = 40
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

    def map(self, tokens: Tokens, answer: Answer, remember: bool = True) -> np.ndarray:
        """One integer a token. `answer` is asked about new spellings, and must not give -1."""
        values, missing = self.recall(tokens)
        self.fill(values, tokens, missing, answer, remember)
        return values

    def recall(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """The values that are known, and the positions of those that are not."""
        values = look_up(self._table, tokens.keys)
        return values, (values == MISSING).nonzero()[0]

    def fill(
        self,
        values: np.ndarray,
        tokens: Tokens,
        positions: np.ndarray,
        answer: Answer,
        remember: bool = True,
    ) -> None:
        """Set `values` at `positions`, asking once about each spelling unless they are few."""
        if not len(positions):
            return
        keys = tokens.keys[positions]
        if len(positions) > _FEW:
            keys, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
            answers = np.asarray(answer(tokens.spell(positions[firsts])), np.int64)
            values[positions] = answers[inverse]
        else:
            values[positions] = answers = np.asarray(answer(tokens.spell(positions)), np.int64)
        if remember:
            self._store(keys[:MAX_TYPES], answers[:MAX_TYPES])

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
