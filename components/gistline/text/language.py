"""Tells which language a corpus is in."""

import logging
import re
from collections.abc import Collection, Sequence

from gistline.errors import GistlineError
from gistline.text.cleaning import clean, mend_surrogates

logger = logging.getLogger("gistline")

_SAMPLED_TEXTS = 100
_SAMPLED_CHARACTERS = 150
_SURELY_ENGLISH, _SOME_GRAMMAR = 0.3, 0.1
_MOSTLY_ENGLISH = 0.5
# Where the detector and spaCy name a language differently.
_SPACY_CODES = {"no": "nb", "wuu": "zh", "yue": "zh"}


def choose_language(given: str | None, texts: Sequence[str]) -> str:
    """`given`, or else the language of `texts`, which is announced."""
    if given:
        return given
    lang = detect_language(texts)
    logger.info('The language looks like "%s". If it is not, set lang (--lang).', lang)
    return lang


def detect_language(texts: Sequence[str]) -> str:
    """A language code of spaCy's, or "xx" for a language that spaCy lacks."""
    sample = texts[:: len(texts) // _SAMPLED_TEXTS + 1]
    joined = mend_surrogates(" ".join(clean(text[:_SAMPLED_CHARACTERS]) for text in sample)).lower()
    words = re.findall(r"\w+", joined)
    if _stop_word_share(words, "en") >= _SURELY_ENGLISH:
        return "en"  # The detector takes most of a second to load.
    code = identify_language(joined)
    try:
        share = _stop_word_share(words, code)
    except GistlineError:
        # The detector says "zxx" of codes, and may take English keywords for a rare language.
        is_english = code == "zxx" or english_share(words) >= _MOSTLY_ENGLISH
        return "en" if joined.isascii() and is_english else "xx"
    # Keywords and codes in plain letters have no grammar to tell a language by.
    return "en" if joined.isascii() and share < _SOME_GRAMMAR else code


def identify_language(text: str) -> str:
    """The detector's best guess, under spaCy's code if spaCy has the language."""
    import py3langid

    code, _ = py3langid.classify(text)
    return _SPACY_CODES.get(code, code)


def language_stop_words(lang: str) -> Collection[str]:
    """spaCy's list, as it is. Also the check that spaCy has the language."""
    from spacy.util import get_lang_class

    try:
        return get_lang_class(lang).Defaults.stop_words
    except ImportError:
        raise GistlineError(
            f'spaCy has no language "{lang}". Give a code such as en or zh, or xx for any other.'
        ) from None


def english_share(words: list[str]) -> float:
    """The share of the words without digits that the English dictionary has."""
    from simplemma import is_known

    known = [is_known(word, "en") for word in words if word.isalpha()]
    return sum(known) / len(known) if known else 1.0


def _stop_word_share(words: list[str], lang: str) -> float:
    return sum(map(language_stop_words(lang).__contains__, words)) / max(len(words), 1)
