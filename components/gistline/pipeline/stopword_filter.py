"""Marks stop words in `token._.is_filtered`. The text and spaCy's own `is_stop` never change."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from spacy.language import Language

from gistline.pipeline.component import Component
from gistline.pipeline.docs import DOC_TOKENS, DocBatch
from gistline.pipeline.extensions import STOP_MASK
from gistline.pipeline.lemma_normalizer import LemmaNormalizer
from gistline.runtime.spec import StopWordSpec
from gistline.text.cleaning import fold
from gistline.text.stopwords import make_normalization
from gistline.text.type_cache import TypeCache
from gistline.text.view import Normalization


class StopwordFilter(Component):
    """Its list is the one that the models after it are trained with."""

    def __init__(self, nlp: Language, name: str, spec: StopWordSpec) -> None:
        super().__init__(nlp, name, spec)
        self._flags = TypeCache()

    @cached_property
    def normalization(self) -> Normalization:
        """Built on first use, so that a saved pipeline loads without the user's file."""
        return make_normalization(str(self.nlp.lang), _lemma_mode_before(self), **dict(self.spec))

    @property
    def words(self) -> frozenset[str]:
        """The stop list."""
        return self.normalization.stop_words

    def annotate(self, batch: DocBatch) -> None:
        words = batch.tokens(DOC_TOKENS)
        flags = self._flags.map(words, self._are_stop_words)
        if self.normalization.lemma_mode == "pos":
            flags |= self._flags.map(batch.tokens("lemmas"), self._are_stop_words)
        mask, bounds = flags.astype(np.uint8).tobytes(), words.offsets.tolist()
        for doc, start, end in zip(batch.docs, bounds, bounds[1:], strict=False):
            doc.user_data[STOP_MASK] = mask[start:end]

    def to_state(self) -> dict[str, Any]:
        return self.normalization.to_json()

    def load_state(self, state: dict[str, Any]) -> None:
        self.normalization, self._flags = Normalization.from_json(state), TypeCache()

    def _are_stop_words(self, words: list[str]) -> list[bool]:
        words = self.normalization.caseless(list(map(fold, words)))
        return self.normalization.are_stop_words(words, self.normalization.lemmas(words))


def normalization_before(component: Component) -> Normalization:
    """What the components before this one are set to. Defaults stand in for missing ones."""
    filters = [other for other in component.upstream() if isinstance(other, StopwordFilter)]
    if not filters:
        return make_normalization(
            str(component.nlp.lang), _lemma_mode_before(component), "language"
        )
    return replace(filters[-1].normalization, lemma_mode=_lemma_mode_before(component))


def _lemma_mode_before(component: Component) -> str:
    modes = [other.mode for other in component.upstream() if isinstance(other, LemmaNormalizer)]
    return modes[-1] if modes else "dictionary"
