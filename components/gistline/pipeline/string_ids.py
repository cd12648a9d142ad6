"""Remembers spaCy's string id for something worked out from each word type."""

from collections.abc import Callable, Iterable

import numpy as np
from spacy.vocab import Vocab

from gistline.text.tokens import Tokens
from gistline.text.type_cache import TypeCache


class StringIds:
    """A `TypeCache` that stays valid across vocabularies and memory zones."""

    def __init__(self) -> None:
        self._memo: tuple[Vocab | None, TypeCache] = None, TypeCache()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return StringIds, ()

    def map(
        self, tokens: Tokens, convert: Callable[[list[str]], Iterable[str]], vocab: Vocab
    ) -> np.ndarray:
        """For each token, the id of its converted form, which is added to the string store."""
        owner, cache = self._memo
        if owner is not vocab:  # A sourced component meets another pipeline's vocabulary.
            self._memo = _, cache = vocab, TypeCache()

        def add(words: list[str]) -> np.ndarray:
            return np.fromiter(map(vocab.strings.add, convert(words)), np.uint64).view(np.int64)

        # A memory zone frees its strings when it ends, so their ids must not outlive it.
        remember = not vocab.in_memory_zone  # type: ignore[attr-defined]
        return cache.map(tokens, add, remember).view(np.uint64)
