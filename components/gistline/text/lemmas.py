"""Reduces a folded word to its lemma or stem. No mode downloads anything."""

import re
from collections.abc import Callable, Set
from functools import cache, partial

from gistline.errors import GistlineError
from gistline.text.endings import japanese_lemma, korean_stem

MODES = ("dictionary", "pos", "stem", "porter", "fold")
DOTLESS_I_LANGUAGES = ("tr", "az")

_UNINFLECTED_LANGUAGES = ("zh", "th", "vi")
_LONGEST_WORD = 40
_CACHED_WORDS = 1 << 18
# Where simplemma's dictionary picks a rare reading of a common word.
_CORRECTIONS = {"en": {"worse": "bad", "lives": "life", "bored": "bored", "singing": "sing"}}
# Where simplemma and spaCy name a language differently.
_DICTIONARY_CODES = {"hr": "hbs", "sr": "hbs"}
_BY_ENDINGS = {"ko": korean_stem, "ja": japanese_lemma}
# The English dictionary gives these verbs in an old spelling, with one letter too many.
_OLD_SPELLINGS = {
    old: old[:-1]
    for old in (
        "cancell", "crafte", "deposite", "develope", "growe", "guarde", "interne", "labell",
        "longe", "mixe", "modell", "playe", "preferr", "proclaime", "signall", "smoothe", "springe",
        "sweare", "swinge", "thanke", "thinke", "travell", "unfolde", "winge",
    )
}  # fmt: skip
_I_AFTER_BACK_VOWEL = re.compile("([aıou][^aeıioöuü]*)((?:i[^aeıioöuü]*)+)")
_SNOWBALL_NAMES = {
    "ar": "arabic", "da": "danish", "de": "german", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "nb": "norwegian",
    "nl": "dutch", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish",
}  # fmt: skip
_INFLECTED = {"ADJ", "ADV", "AUX", "DET", "NOUN", "PART", "PRON", "VERB"}


def check_mode(lang: str, mode: str) -> None:
    """Refuse a lemma mode that does not exist, or that the language lacks."""
    if mode not in MODES:
        raise GistlineError(f'There is no lemma mode "{mode}". Choose from {", ".join(MODES)}.')
    languages = {"stem": list(_SNOWBALL_NAMES), "porter": ["en"]}.get(mode, [lang])
    if lang not in languages:
        raise GistlineError(
            f'The lemma mode "{mode}" has no stemmer for "{lang}", only for '
            f'{", ".join(languages)}. Use mode = "dictionary".'
        )


@cache
def lemmatizer(lang: str, mode: str, corrected: bool = True) -> Callable[[str], str]:
    """The function for one of `MODES`. "pos" leaves words alone: see `lemma_by_pos`.

    corrected: See `Normalization.corrected_lemmas`.
    """
    reduce = _stemmer(lang, mode) if mode in ("stem", "porter") else None
    if mode == "dictionary":
        reduce = _corrected_dictionary(lang) if corrected else _dictionary(lang)
    if reduce is None:
        return str
    return _Memo(reduce).__getitem__


class _Memo(dict[str, str]):
    """Remembers lemmas. `lru_cache` would add an object a word for the garbage collector."""

    def __init__(self, reduce: Callable[[str], str]) -> None:
        self._reduce = reduce

    def __missing__(self, word: str) -> str:
        if not 0 < len(word) <= _LONGEST_WORD:
            return word
        if len(self) >= _CACHED_WORDS:
            self.clear()
        lemma = self[word] = self._reduce(word)
        return lemma


def lemma_by_pos(word: str, pos: str, lang: str, corrected: bool = True) -> str:
    """The dictionary lemma, where the part of speech allows: the noun "meeting" stays whole."""
    if pos not in _INFLECTED:
        return word
    lemma = lemmatizer(lang, "dictionary", corrected)(word)
    if lang == "en" and pos in ("NOUN", "ADJ") and word.endswith(("ing", "ed")):
        return word
    return lemma


def english_inflections(lemmas: Set[str]) -> set[str]:
    """Every word whose English dictionary lemma is one of `lemmas`, and a few others."""
    from simplemma.strategies import RulesStrategy

    by_rule = partial(RulesStrategy().get_lemma, lang="en")
    regular = (form for lemma in lemmas for form in (lemma + "s", lemma + "d", lemma[:-1] + "ies"))
    listed = lemmas | {old for old, new in _OLD_SPELLINGS.items() if new in lemmas}
    # A clitic such as "'s" is always listed, because only its lemma shows that it is a word.
    irregular = (word for word, lemma in _english_entries() if lemma in listed or word[0] < "a")
    return {*listed, *filter(by_rule, regular), *irregular, *_CORRECTIONS["en"]}


@cache
def _english_entries() -> list[tuple[str, str]]:
    """The words of the English dictionary that differ from their lemmas, with those lemmas."""
    from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY

    entries = DEFAULT_DICTIONARY_FACTORY.get_dictionary("en").items()
    inflected = ((word, lemma) for word, lemma in entries if word != lemma)
    return [(word.lower().replace("’", "'"), lemma.lower()) for word, lemma in inflected]


def _dictionary(lang: str) -> Callable[[str], str] | None:
    """None for a language without inflection or without a dictionary, such as Chinese."""
    if lang in _UNINFLECTED_LANGUAGES:
        return None
    from simplemma.strategies import DefaultStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if lang not in SUPPORTED_LANGUAGES:
        return None
    corrections = _CORRECTIONS.get(lang, {})
    find = _english_finder() if lang == "en" else DefaultStrategy().get_lemma
    # In lower case, many German nouns read as a form of a verb: "vertrag" of "vertragen".
    spell = str.capitalize if lang == "de" else str
    return lambda word: (corrections.get(word) or find(spell(word), lang) or word).lower()


def _english_finder() -> Callable[[str, str], str | None]:
    """simplemma's default strategy, without the steps that do nothing to a word of letters."""
    from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy, RulesStrategy

    strategies = DefaultStrategy(), DictionaryLookupStrategy(), RulesStrategy()
    by_any_means, look_up, by_rule = (strategy.get_lemma for strategy in strategies)

    def find(word: str, lang: str) -> str | None:
        if word.isalpha():
            return look_up(word, lang) or by_rule(word, lang)
        return word if word[0].isdigit() and word[-1].isdigit() else by_any_means(word, lang)

    return find


def _corrected_dictionary(lang: str) -> Callable[[str], str] | None:
    lemma_of = _BY_ENDINGS.get(lang) or _dictionary(_DICTIONARY_CODES.get(lang, lang))
    if lemma_of and lang == "en":
        return lambda word: _OLD_SPELLINGS.get(lemma := lemma_of(word), lemma)
    return _with_dotless_i(lemma_of) if lemma_of and lang == "tr" else lemma_of


def _with_dotless_i(lemma_of: Callable[[str], str]) -> Callable[[str], str]:
    """A caseless Turkish word has i for ı too, so this tries where an ı is likely."""
    from simplemma.strategies import DictionaryLookupStrategy

    is_listed = partial(DictionaryLookupStrategy().get_lemma, lang="tr")

    def lemma(word: str) -> str:
        harmonic = _I_AFTER_BACK_VOWEL.sub(lambda run: run[1] + run[2].replace("i", "ı"), word)
        spellings = (word, harmonic, word.replace("i", "ı"))
        return lemma_of(next(filter(is_listed, spellings), word))

    return lemma


def _stemmer(lang: str, mode: str) -> Callable[[str], str]:
    from nltk.stem import PorterStemmer, SnowballStemmer

    return (PorterStemmer() if mode == "porter" else SnowballStemmer(_SNOWBALL_NAMES[lang])).stem
