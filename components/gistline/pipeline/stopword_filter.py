"""Marks stop words in `token._.is_filtered`. The text and spaCy's own `is_stop` never change."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from spacy.language import Language

from gistline.pipeline.component import Component
from gistline.pipeline.docs import DocBatch
from gistline.pipeline.extensions import STOP_MASK
from gistline.pipeline.lemma_normalizer import LemmaNormalizer
from gistline.runtime.spec import StopWordSpec
from gistline.text.cleaning import fold
from gistline.text.stopwords import make_wording
from gistline.text.type_cache import TypeCache
from gistline.text.view import Wording


class StopwordFilter(Component):
    """Its list is the one that the models after it are trained with."""

    def __init__(self, nlp: Language, name: str, spec: StopWordSpec) -> None:
        super().__init__(nlp, name, spec)
        self._flags = TypeCache()

    @cached_property
    def wording(self) -> Wording:
        """Built on first use, so that a saved pipeline loads without the user's file."""
        return make_wording(str(self.nlp.lang), _lemma_mode_before(self), **dict(self.spec))

    @property
    def words(self) -> frozenset[str]:
        """The stop list."""
        return self.wording.stop_words

    def annotate(self, batch: DocBatch) -> None:
        words = batch.tokens("words")
        flags = self._flags.map(words, self._are_stop_words)
        if self.wording.lemma_mode == "pos":
            flags |= self._flags.map(batch.tokens("lemmas"), self._are_stop_words)
        mask, bounds = flags.astype(np.uint8).tobytes(), words.offsets.tolist()
        for doc, start, end in zip(batch.docs, bounds, bounds[1:], strict=False):
            doc.user_data[STOP_MASK] = mask[start:end]

    def to_state(self) -> dict[str, Any]:
        return self.wording.to_json()

    def load_state(self, state: dict[str, Any]) -> None:
        self.wording, self._flags = Wording.from_json(state), TypeCache()

    def _are_stop_words(self, words: list[str]) -> list[bool]:
        words = list(map(fold, words))
        return self.wording.are_stop_words(words, self.wording.lemmas(words))


def wording_before(component: Component) -> Wording:
    """What the components before this one are set to. Defaults stand in for missing ones."""
    filters = [other for other in component.upstream() if isinstance(other, StopwordFilter)]
    if not filters:
        return make_wording(str(component.nlp.lang), _lemma_mode_before(component), "language")
    return replace(filters[-1].wording, lemma_mode=_lemma_mode_before(component))


def _lemma_mode_before(component: Component) -> str:
    modes = [other.mode for other in component.upstream() if isinstance(other, LemmaNormalizer)]
    return modes[-1] if modes else "dictionary"
