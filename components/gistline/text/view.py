"""Which tokens a model keeps, and in what form. Everything here is asked once a word type."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

from gistline.text.boundaries import word_rule
from gistline.text.characters import FIRST_IDEOGRAPH
from gistline.text.cleaning import fold, mend_surrogates
from gistline.text.lemmas import DOTLESS_I_LANGUAGES, lemmatizer
from gistline.text.placeholders import MASKED, PLACEHOLDERS

TOKEN_RULES = {"words": "words", "characters": "characters", "sklearn": "runs", "nltk": "runs"}
"""The stream that each token rule reads."""

_NORMALIZATION_KEY = "wording"  # Saved pipelines have it under this name.
_WORD_LISTS = ("stop_words", "kept_words", "added_words")
_RULES = ("whole_words", "turkish_case", "corrected_lemmas")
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
    added_words: frozenset[str] = frozenset()
    """The stop words that the user added to the base list."""
    has_language_list: bool = False
    """Whether the base list is the language's. Only then do topics adapt it to their texts."""
    whole_words: bool = True
    """Whether dictionaries find the words of Japanese, Thai and the like. See `WORD_RULES`."""
    turkish_case: bool = True
    """Whether Turkish ı reads as i. A capital I may stand for either."""
    corrected_lemmas: bool = True
    """Whether Gistline's corrections and additions to the lemma dictionaries apply."""

    @property
    def word_rule(self) -> str:
        """The name of the stream of words."""
        return word_rule(self.lang, self.whole_words)

    def caseless(self, words: list[str]) -> list[str]:
        """Folded words, without what still tells capitals from lower case in the language."""
        if self.turkish_case and self.lang in DOTLESS_I_LANGUAGES:
            return [word.replace("ı", "i") for word in words]
        return words

    def lemmas(self, words: list[str]) -> list[str]:
        """The lemma of each caseless word."""
        lemma_of = lemmatizer(self.lang, self.lemma_mode, self.corrected_lemmas)
        return self.caseless(list(map(lemma_of, words)))

    def are_stop_words(self, words: list[str], lemmas: list[str]) -> list[bool]:
        """Whether each folded word, or its lemma, is on the list."""
        listed, kept = self.stop_words, self.kept_words
        pairs = zip(words, lemmas, strict=True)
        return [(word in listed or lemma in listed) and word not in kept for word, lemma in pairs]

    def to_json(self) -> dict[str, Any]:
        """Every setting, with the word lists sorted."""
        return vars(self) | {name: sorted(getattr(self, name)) for name in _WORD_LISTS}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        """A rule that an older format lacks is read as off."""
        lists = {name: frozenset(saved.get(name, ())) for name in _WORD_LISTS}
        values: dict[str, Any] = dict.fromkeys(_RULES, False) | saved | lists
        return cls(**values)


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
        stream = TOKEN_RULES[self.tokens]
        if stream == "words":
            reads_docs = self.lemmas and self.normalization.lemma_mode == "pos"
            stream = "lemmas" if reads_docs else self.normalization.word_rule
        return MASKED + stream if self.placeholders and not self.is_textbook else stream

    @property
    def as_spelled(self) -> Self:
        """The same view without lemmas or a stop list."""
        return replace(self, lemmas=False, drop_stop_words=False)

    def terms(self, tokens: list[str]) -> list[str]:
        """The term for each token as it is spelled in the text, or "" to drop it."""
        if self.tokens == "characters":
            return self.normalization.caseless([token and (fold(token) or " ") for token in tokens])
        if self.tokens == "sklearn":
            tokens = [token if _SKLEARN_WORD.match(token) else "" for token in tokens]
        if self.is_textbook:
            words = list(map(_lower, tokens))
        else:
            words = self.normalization.caseless(list(map(fold, tokens)))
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
        """Every setting. Stop lists are left out where the view has no use for them."""
        values = dict(vars(self))
        saved = values.pop("normalization")
        if not self.drop_stop_words:
            empty: dict[str, Any] = dict.fromkeys(_WORD_LISTS, frozenset())
            saved = replace(saved, **empty)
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
