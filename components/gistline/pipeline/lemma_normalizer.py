"""Sets `token.lemma_`. It leaves `norm_` alone, because pretrained components read that."""

from typing import Any

import numpy as np
from spacy.attrs import LEMMA, POS
from spacy.language import Language

from gistline.errors import GistlineError
from gistline.pipeline.component import Component
from gistline.pipeline.docs import DOC_TOKENS, DocBatch
from gistline.pipeline.string_ids import StringIds
from gistline.runtime.spec import LemmaSpec
from gistline.text.cleaning import fold
from gistline.text.lemmas import check_mode, lemma_by_pos, lemmatizer
from gistline.text.tokens import Tokens

_BLANK = " "  # The lemma of markup and spacing. An empty one would read as "not set".


class LemmaNormalizer(Component):
    """Looks each spelling up once, and remembers its lemma."""

    def __init__(self, nlp: Language, name: str, spec: LemmaSpec) -> None:
        super().__init__(nlp, name, spec)
        self.load_state({"lang": nlp.lang, "mode": spec.mode, "corrected": True})

    def annotate(self, batch: DocBatch) -> None:
        words, vocab = batch.tokens(DOC_TOKENS), batch.docs[0].vocab
        if self.mode == "pos":
            lemmas = self._lemmas.map(self._with_tags(words, batch), self._lemmatize_tagged, vocab)
        else:
            lemmas = self._lemmas.map(words, self._lemmatize, vocab)
        bounds = words.offsets.tolist()
        for doc, start, end in zip(batch.docs, bounds, bounds[1:], strict=False):
            if start < end:
                doc.from_array([LEMMA], lemmas[start:end].reshape(-1, 1))  # type: ignore[arg-type]

    def to_state(self) -> dict[str, Any]:
        return {"lang": self.lang, "mode": self.mode, "corrected": self._corrected}

    def load_state(self, state: dict[str, Any]) -> None:
        self.lang, self.mode = state["lang"], state["mode"]
        self._corrected = state.get("corrected", False)  # Format 1 had no corrections.
        check_mode(self.lang, self.mode)
        self.reads_docs = self.mode == "pos"
        self._lemmas = StringIds()

    def _lemmatize(self, words: list[str]) -> list[str]:
        lemma_of = lemmatizer(self.lang, self.mode, self._corrected)
        return [lemma_of(fold(word)) or _BLANK for word in words]

    def _lemmatize_tagged(self, tagged: list[str]) -> list[str]:
        pairs = (item.split(" ", 1) for item in tagged)
        lemmas = (lemma_by_pos(fold(word), tag, self.lang, self._corrected) for tag, word in pairs)
        return [lemma or _BLANK for lemma in lemmas]

    def _with_tags(self, words: Tokens, batch: DocBatch) -> Tokens:
        """Tokens that spell as "NOUN meeting"."""
        tags = batch.column(POS)
        if len(tags.keys) and not tags.keys.any():
            raise GistlineError(
                f'{self.name} has mode = "pos", but no part of speech is set. Put a tagger such '
                "as en_core_web_sm's, with its attribute_ruler, before it."
            )

        def spell(positions: np.ndarray) -> list[str]:
            return list(map("{} {}".format, tags.spell(positions), words.spell(positions)))

        return Tokens(words.keys * 1_000_003 + tags.keys, words.offsets, spell)
