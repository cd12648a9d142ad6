"""Runs Python code once for each word type, and spreads its answer over every token."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gistline.native.table import MISSING, empty_table, insert, look_up, make_table
from gistline.text.tokens import Tokens

MAX_TYPES = 1 << 19


class TypeCache:
    """A bounded, thread-safe memo from spellings to integers. It starts afresh when full."""

    def __init__(self) -> None:
        self._table = empty_table(1 << 10)
        self._size = 0
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[Any, ...]:
        return TypeCache, ()

    def map(
        self,
        tokens: Tokens,
        answer: Callable[[list[str]], Sequence[int] | np.ndarray],
        remember: bool = True,
    ) -> np.ndarray:
        """One integer a token. `answer` is asked about new spellings, and must not give -1."""
        values = look_up(self._table, tokens.keys)
        missing = (values == MISSING).nonzero()[0]
        if len(missing):
            new_keys = tokens.keys[missing]
            where = dict(zip(new_keys.tolist(), missing.tolist(), strict=True))
            firsts = np.fromiter(where.values(), np.int64, len(where))
            keys, answers = tokens.keys[firsts], np.asarray(answer(tokens.spell(firsts)), np.int64)
            values[missing] = look_up(make_table(keys, answers), new_keys)
            if remember:
                self._store(keys[:MAX_TYPES], answers[:MAX_TYPES])
        return values

    def converted(self, convert: Callable[[np.ndarray], np.ndarray]) -> "TypeCache":
        """A copy in which `convert` has been applied to the values."""
        keys, values = self._entries()
        copy = TypeCache()
        copy._store(keys, convert(values).astype(np.int64))
        return copy

    def _entries(self) -> tuple[np.ndarray, np.ndarray]:
        slots = np.flatnonzero(self._table[:, 0])
        return self._table[slots, 0], self._table[slots, 1]

    def _store(self, keys: np.ndarray, values: np.ndarray) -> None:
        with self._lock:
            table = self._table
            self._size += len(keys)
            if self._size > MAX_TYPES:
                table, self._size = empty_table(len(keys)), len(keys)
            elif 2 * self._size > len(table):
                table = empty_table(min(2 * self._size, MAX_TYPES))
                insert(table, *self._entries())
            insert(table, keys, values)
            self._table = table
