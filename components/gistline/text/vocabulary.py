"""Numbers the terms of a view: the stream of term ids that every model reads."""

import threading
from collections.abc import Sequence
from functools import cached_property
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np

from gistline.native.compiling import kernel
from gistline.native.table import MISSING
from gistline.native.threads import in_parallel_lazily
from gistline.saving import require
from gistline.text.batch import Batch
from gistline.text.lemmas import english_inflections
from gistline.text.tokens import tokenize
from gistline.text.type_cache import TypeCache
from gistline.text.view import TOKEN_RULES, View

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
    """A view and the words that it knows. A word's id is its place in `words`.

    inflections: See the property. With them, the vocabulary never opens the lemma dictionary.
    """

    def __init__(
        self,
        view: View,
        words: list[str],
        cache: TypeCache | None = None,
        inflections: dict[str, int] | None = None,
    ) -> None:
        self.view = view
        self.words = words
        self.ids = {"": DROPPED} | dict(zip(words, range(len(words)), strict=True))
        self._reading, self._numbers = view, self.ids
        if inflections is not None:
            self.inflections = inflections
            self._reading, self._numbers = view.as_spelled, self.ids | inflections
        self._knows_plain_words = (
            cache is None and view.tokens == "words" and self._reading == view.as_spelled
        )
        if cache is not None:
            self.cache = cache

    @cached_property
    def cache(self) -> TypeCache:
        """Where no dictionary is needed, the cache starts with every plain word that is known."""
        if not self._knows_plain_words:
            return TypeCache()
        plain = [word for word in self._numbers if _is_plain(word) and len(word) > 1]
        numbers = [*map(self._numbers.__getitem__, plain), *self._number(list(ascii_lowercase))]
        keys = tokenize([" ".join([*plain, *ascii_lowercase])]).keys
        return TypeCache(keys, np.array(numbers, np.int64))

    @cached_property
    def inflections(self) -> dict[str, int] | None:
        """The id of each folded word that its lemma or the stop list gives another than its own.

        Only English has few enough to list. Other languages' dictionaries also take words apart.
        """
        view, normalization = self.view, self.view.normalization
        uses_dictionary = view != view.as_spelled and normalization.lemma_mode == "dictionary"
        if not (uses_dictionary and normalization.lang == "en" and view.tokens == "words"):
            return None
        stop_words = normalization.stop_words if view.drop_stop_words else ()
        forms = sorted(english_inflections({*self.words, *stop_words}))
        numbers, spelled = (_ids_of(it.terms(forms), self.ids) for it in (view, view.as_spelled))
        rows = zip(forms, numbers, spelled, strict=True)
        return {form: number for form, number, own in rows if number != own}

    def encode(self, batch: Batch) -> TermIds:
        """One id for each token of the view's stream, negative if unknown or dropped."""
        tokens = batch.tokens(self.view.stream)
        # If the cache has every known plain word, Python, which holds the GIL, need not look.
        other = UNKNOWN if self._knows_plain_words else MISSING
        ids = self.cache.map(tokens, self._number, new_plain_word=other)
        return TermIds(ids.astype(np.int32), tokens.offsets)

    def to_state(self) -> dict[str, Any]:
        """JSON data and arrays. See `saving`."""
        state: dict[str, Any] = {"view": self.view.to_json(), "words": self.words}
        if self.inflections is not None:
            state["inflections"] = list(self.inflections)
            state["inflection_ids"] = np.array(list(self.inflections.values()), np.int32)
        return state

    @staticmethod
    def from_state(state: dict[str, Any]) -> "Vocabulary":
        """The inverse of `to_state`, with every id checked."""
        view, words, inflections = View.from_json(state["view"]), state["words"], None
        require(set(map(type, words)) <= {str} and all(words), "words")
        require(view.tokens in TOKEN_RULES, "token rule")
        if "inflections" in state:
            ids = state["inflection_ids"].astype(np.int32)
            require(np.all((ids >= DROPPED) & (ids != MISSING) & (ids < len(words))), "word ids")
            require(set(map(type, state["inflections"])) <= {str}, "inflections")
            inflections = dict(zip(state["inflections"], ids.tolist(), strict=True))
        return Vocabulary(view, words, inflections=inflections)

    def _number(self, tokens: list[str]) -> list[int]:
        return _ids_of(self._reading.terms(tokens), self._numbers)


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
    counts = np.zeros(0, np.int64)
    for stream in in_parallel_lazily(growing.encode, batches):
        if len(growing.ids) > len(counts):
            counts = np.pad(counts, (0, 2 * len(growing.ids) - len(counts)))
        _count(stream.ids, counts)
    words = list(growing.ids)[1:]
    counts = counts[: len(words)]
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


def _ids_of(terms: list[str], ids: dict[str, int]) -> list[int]:
    return [ids[term] if term in ids else _unknown_id(term) for term in terms]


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
