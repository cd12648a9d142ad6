"""Which tokens a model keeps, and in what form. Everything here is asked once a word type."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from gistline.text.characters import FIRST_IDEOGRAPH
from gistline.text.cleaning import fold, mend_surrogates
from gistline.text.lemmas import lemmatizer
from gistline.text.placeholders import MASKED, PLACEHOLDERS

TOKEN_RULES = {"words": "words", "characters": "characters", "sklearn": "runs", "nltk": "runs"}
"""The stream that each token rule reads."""

_NORMALIZATION_KEY = "wording"  # Saved pipelines have it under this name.
_SKLEARN_WORD = re.compile(r"\w\w+")


@dataclass(frozen=True)
class Normalization:
    """The settings of the lemma normalizer and the stopword filter.

    A model saves the copy that it was trained with. So it sees the same terms whether or not
    those components run, and in whichever pipeline it ends up.
    """

    lang: str
    lemma_mode: str
    stop_words: frozenset[str]
    kept_words: frozenset[str] = frozenset()
    """Never stop words, even where their lemma is one."""

    def lemmas(self, words: list[str]) -> list[str]:
        return list(map(lemmatizer(self.lang, self.lemma_mode), words))

    def are_stop_words(self, words: list[str], lemmas: list[str]) -> list[bool]:
        """Whether each folded word, or its lemma, is on the list."""
        listed, kept = self.stop_words, self.kept_words
        pairs = zip(words, lemmas, strict=True)
        return [(word in listed or lemma in listed) and word not in kept for word, lemma in pairs]

    def to_json(self) -> dict[str, Any]:
        lists = {"stop_words": sorted(self.stop_words), "kept_words": sorted(self.kept_words)}
        return vars(self) | lists

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        lists = frozenset(saved["stop_words"]), frozenset(saved["kept_words"])
        return cls(saved["lang"], saved["lemma_mode"], *lists)


@dataclass(frozen=True)
class View:
    """One model's choice of terms."""

    normalization: Normalization
    tokens: str = "words"
    lemmas: bool = False
    drop_stop_words: bool = False
    only_words: bool = False
    """Drop punctuation, emoji, lone Latin letters and whatever starts with a digit."""
    placeholders: bool = True
    """Read each link, e-mail address, @handle and long number as one placeholder term."""

    @property
    def is_textbook(self) -> bool:
        """Whether the token rule is another library's, which has no placeholders."""
        return TOKEN_RULES[self.tokens] == "runs"

    @property
    def stream(self) -> str:
        """The name of the stream of tokens that the view reads. See `Batch.tokens`."""
        reads_docs = (
            self.lemmas and self.tokens == "words" and self.normalization.lemma_mode == "pos"
        )
        stream = "lemmas" if reads_docs else TOKEN_RULES[self.tokens]
        return MASKED + stream if self.placeholders and not self.is_textbook else stream

    def terms(self, tokens: list[str]) -> list[str]:
        """The term for each token as it is spelled in the text, or "" to drop it."""
        if self.tokens == "characters":
            return [token and (fold(token) or " ") for token in tokens]
        if self.tokens == "sklearn":
            tokens = [token if _SKLEARN_WORD.match(token) else "" for token in tokens]
        words = list(map(fold if self.tokens == "words" else _lower, tokens))
        if self.only_words:
            words = [word if _is_word(word) else "" for word in words]
        if not (self.lemmas or self.drop_stop_words):
            return words
        pairs = zip(words, self.normalization.lemmas(words), strict=True)
        lemmas = [word if word in PLACEHOLDERS else lemma for word, lemma in pairs]
        terms = lemmas if self.lemmas else words
        if not self.drop_stop_words:
            return terms
        stops = self.normalization.are_stop_words(words, lemmas)
        return ["" if is_stop else term for term, is_stop in zip(terms, stops, strict=True)]

    def to_json(self) -> dict[str, Any]:
        values = dict(vars(self))
        saved = values.pop("normalization")
        if not self.drop_stop_words:
            saved = replace(saved, stop_words=frozenset(), kept_words=frozenset())
        return values | {_NORMALIZATION_KEY: saved.to_json()}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        """A setting that an older format lacks is read as off."""
        values: dict[str, Any] = {"placeholders": False} | saved
        return cls(Normalization.from_json(values.pop(_NORMALIZATION_KEY)), **values)


def _lower(token: str) -> str:
    return mend_surrogates(token.lower())


def _is_word(word: str) -> bool:
    return word[:1].isalpha() and (len(word) > 1 or word >= FIRST_IDEOGRAPH)
