"""Reduces a folded word to its lemma or stem. No mode downloads anything."""

from collections.abc import Callable
from functools import cache

from gistline.errors import GistlineError

MODES = ("dictionary", "pos", "stem", "porter", "fold")

_LONGEST_WORD = 40
_CACHED_WORDS = 1 << 18
# Where simplemma's dictionary picks a rare reading of a common word.
_CORRECTIONS = {"en": {"worse": "bad", "lives": "life", "bored": "bored", "singing": "sing"}}
_SNOWBALL_NAMES = {
    "ar": "arabic", "da": "danish", "de": "german", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "nb": "norwegian",
    "nl": "dutch", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish",
}  # fmt: skip
_INFLECTED = {"ADJ", "ADV", "AUX", "DET", "NOUN", "PART", "PRON", "VERB"}


def check_mode(lang: str, mode: str) -> None:
    if mode not in MODES:
        raise GistlineError(f'There is no lemma mode "{mode}". Choose from {", ".join(MODES)}.')
    languages = {"stem": list(_SNOWBALL_NAMES), "porter": ["en"]}.get(mode, [lang])
    if lang not in languages:
        raise GistlineError(
            f'The lemma mode "{mode}" has no stemmer for "{lang}", only for '
            f'{", ".join(languages)}. Use mode = "dictionary".'
        )


@cache
def lemmatizer(lang: str, mode: str) -> Callable[[str], str]:
    """The function for one of `MODES`. "pos" leaves words alone: see `lemma_by_pos`."""
    reduce = _stemmer(lang, mode) if mode in ("stem", "porter") else None
    if mode == "dictionary":
        reduce = _dictionary(lang)
    if reduce is None:
        return str
    return _Memo(reduce).__getitem__


class _Memo(dict[str, str]):
    """Unlike `lru_cache`, it gives the garbage collector nothing to walk."""

    def __init__(self, reduce: Callable[[str], str]) -> None:
        self._reduce = reduce

    def __missing__(self, word: str) -> str:
        if not 0 < len(word) <= _LONGEST_WORD:
            return word
        if len(self) >= _CACHED_WORDS:
            self.clear()
        lemma = self[word] = self._reduce(word)
        return lemma


def lemma_by_pos(word: str, pos: str, lang: str) -> str:
    """The dictionary lemma, where the part of speech allows: the noun "meeting" stays whole."""
    if pos not in _INFLECTED:
        return word
    lemma = lemmatizer(lang, "dictionary")(word)
    if lang == "en" and pos in ("NOUN", "ADJ") and word.endswith(("ing", "ed")):
        return word
    return lemma


def _dictionary(lang: str) -> Callable[[str], str] | None:
    """None for a language without inflection or without a dictionary, such as Chinese."""
    from simplemma.strategies import DefaultStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if lang not in SUPPORTED_LANGUAGES:
        return None
    corrections, find = _CORRECTIONS.get(lang, {}), DefaultStrategy().get_lemma
    # In lower case, many German nouns read as a form of a verb: "vertrag" of "vertragen".
    spell = str.capitalize if lang == "de" else str
    return lambda word: (corrections.get(word) or find(spell(word), lang) or word).lower()


def _stemmer(lang: str, mode: str) -> Callable[[str], str]:
    from nltk.stem import PorterStemmer, SnowballStemmer

    return (PorterStemmer() if mode == "porter" else SnowballStemmer(_SNOWBALL_NAMES[lang])).stem
