"""Numbers the terms of a view: the stream of term ids that every model reads."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gistline.native.compiling import kernel
from gistline.native.table import MISSING
from gistline.native.threads import in_parallel
from gistline.text.batch import Batch
from gistline.text.tokens import tokenize
from gistline.text.type_cache import TypeCache
from gistline.text.view import View

UNKNOWN = -2
UNKNOWN_SYMBOL = -3
"""An unknown number, emoji or punctuation mark, which says nothing of the text's language."""
DROPPED = -4


class TermIds(NamedTuple):
    """The terms of several texts, end to end. Text `i` owns `ids[offsets[i]:offsets[i + 1]]`."""

    ids: np.ndarray
    offsets: np.ndarray

    def without_dropped(self) -> "TermIds":
        return TermIds(*_remove(self.ids, self.offsets, DROPPED))


class Vocabulary:
    """A view and the words that it knows. A word's id is its place in `words`."""

    def __init__(self, view: View, words: list[str], cache: TypeCache | None = None) -> None:
        self.view = view
        self.words = words
        self.ids = {"": DROPPED} | {word: number for number, word in enumerate(words)}
        plain_view = View(view.normalization, placeholders=view.placeholders)
        self._knows_plain_words = cache is None and view == plain_view
        if cache is not None:
            self.cache = cache

    @cached_property
    def cache(self) -> TypeCache:
        """Where a plain word is its own term, the cache starts with all that are known."""
        if not self._knows_plain_words:
            return TypeCache()
        plain = [number for number, word in enumerate(self.words) if _is_plain(word)]
        keys = tokenize([" ".join(self.words[number] for number in plain)]).keys
        return TypeCache(keys, np.array(plain, np.int64))

    def encode(self, batch: Batch) -> TermIds:
        """One id for each token of the view's stream, negative if unknown or dropped."""
        tokens = batch.tokens(self.view.stream)
        # If the cache has every known plain word, Python, which holds the GIL, need not look.
        other = UNKNOWN if self._knows_plain_words else MISSING
        ids = self.cache.map(tokens, self._number, new_plain_word=other)
        return TermIds(ids.astype(np.int32), tokens.offsets)

    def _number(self, tokens: list[str]) -> list[int]:
        ids, terms = self.ids, self.view.terms(tokens)
        return [ids[term] if term in ids else _unknown_id(term) for term in terms]


class _GrowingVocabulary(Vocabulary):
    def __init__(self, view: View) -> None:
        super().__init__(view, [], TypeCache())
        self._lock = threading.Lock()

    def _number(self, tokens: list[str]) -> list[int]:
        terms, ids = self.view.terms(tokens), self.ids
        with self._lock:
            return [ids.setdefault(term, len(ids) - 1) for term in terms]


def learn_vocabulary(view: View, batches: Sequence[Batch], min_count: int = 1) -> Vocabulary:
    """The words seen at least `min_count` times, commonest first."""
    growing = _GrowingVocabulary(view)
    streams = in_parallel(growing.encode, batches)
    words = list(growing.ids)[1:]
    counts = np.zeros(len(words), np.int64)
    for stream in streams:
        _count(stream.ids, counts)
    # Threads met the words in no fixed order, so ties are broken by spelling.
    kept = np.array(
        sorted(np.flatnonzero(counts >= min_count).tolist(), key=words.__getitem__), int
    )
    kept = kept[np.argsort(-counts[kept], kind="stable")]
    new_ids = np.array([*map(_unknown_id, words), *range(DROPPED, 0)])
    new_ids[kept] = np.arange(len(kept))
    keys, old_ids = growing.cache.entries()
    cache = TypeCache(keys, new_ids[old_ids])
    return Vocabulary(view, [words[number] for number in kept.tolist()], cache)


def _is_plain(word: str) -> bool:
    return word.isascii() and word.isalpha() and word.islower()


def _unknown_id(term: str) -> int:
    return UNKNOWN if term[0].isalpha() else UNKNOWN_SYMBOL


@kernel
def _count(ids: np.ndarray, counts: np.ndarray) -> None:
    for number in ids:
        if number >= 0:
            counts[number] += 1


@kernel
def _remove(ids: np.ndarray, offsets: np.ndarray, unwanted: int) -> tuple[np.ndarray, np.ndarray]:
    kept = np.empty(len(ids), np.int32)
    new_offsets = np.zeros(len(offsets), np.int64)
    size = 0
    for text in range(len(offsets) - 1):
        for number in ids[offsets[text] : offsets[text + 1]]:
            kept[size] = number
            size += number != unwanted
        new_offsets[text + 1] = size
    return kept[:size], new_offsets
