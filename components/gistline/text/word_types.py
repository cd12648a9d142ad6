"""Lets several caches that read the same tokens share one lookup."""

import threading
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from gistline.text import type_cache
from gistline.text.tokens import Tokens
from gistline.text.type_cache import Answer, TypeCache


class _Answers:
    def __init__(self) -> None:
        self.values, self.count = np.empty(0, np.int64), 0


class WordTypes:
    """Numbers spellings as they first appear, and keeps each cache's answers in that order.

    The common words come first, so these lists are far kinder to the processor than a hash table
    each would be.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._numbers = TypeCache()
        self._spellings: list[str] = []
        self._answers: WeakKeyDictionary[TypeCache, _Answers] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return WordTypes, ()

    @property
    def is_full(self) -> bool:
        return len(self._spellings) >= type_cache.MAX_TYPES

    def attach(self, tokens: Tokens) -> Tokens:
        """The same tokens, for which `TypeCache.map` takes its answers from here."""
        spread = partial(self._spread, self._numbers.map(tokens, self._add))
        return Tokens(tokens.keys, tokens.offsets, tokens.spell, shared_map=spread)

    def _add(self, spellings: list[str]) -> range:
        with self._lock:
            self._spellings += spellings
            return range(len(self._spellings) - len(spellings), len(self._spellings))

    def _spread(self, numbers: np.ndarray, cache: TypeCache, answer: Answer) -> np.ndarray:
        with self._lock:
            if (known := self._answers.get(cache)) is None:
                known = self._answers[cache] = _Answers()
            if (count := len(self._spellings)) > known.count:
                if count > len(known.values):
                    known.values = np.resize(known.values, 2 * count)
                known.values[known.count : count] = answer(self._spellings[known.count :])
                known.count = count
            return known.values[numbers]
