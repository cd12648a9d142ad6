"""Gistline's tokenizer as spaCy sees it: text in, Doc out. It has no state to save."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from gistline.pipeline.docs import HAS_CONTACTS, WORD_RULE
from gistline.pipeline.extensions import TOKEN_COUNT
from gistline.pipeline.string_ids import StringIds
from gistline.text.boundaries import word_rule
from gistline.text.cleaning import mend_surrogates
from gistline.text.tokens import Tokens, cover


class Tokenizer:
    """With `whole_words`, dictionaries cut Japanese, Thai and the like. See `WORD_RULES`."""

    def __init__(self, nlp: Language, whole_words: bool = False) -> None:
        self.vocab = nlp.vocab
        self._rule = word_rule(str(nlp.lang), whole_words)
        self._orths = StringIds()

    def __call__(self, text: str) -> Doc:
        cut, has_contacts, depends_on_rule = cover(text, self._rule)
        tokens = Tokens(cut.keys, np.array([0, len(cut.keys)]), cut.spell)
        orths = self._orths.map(tokens, partial(map, mend_surrogates), self.vocab)
        notes: dict[str, Any] = {TOKEN_COUNT: len(orths), HAS_CONTACTS: has_contacts}
        if depends_on_rule:
            notes[WORD_RULE] = self._rule
        return Doc(self.vocab, orths.tolist(), cut.spaces(), user_data=notes)

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def to_bytes(self, **options: Any) -> bytes:
        return b""

    def from_bytes(self, content: bytes, **options: Any) -> Self:
        return self

    def to_disk(self, path: Path, **options: Any) -> None:
        pass

    def from_disk(self, path: Path, **options: Any) -> Self:
        return self
