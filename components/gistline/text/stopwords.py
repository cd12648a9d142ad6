"""Builds a stop list: a base list, plus words to add, minus words to keep."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from gistline.data.decoding import TextSource
from gistline.data.source import Source
from gistline.errors import GistlineError
from gistline.text.boundaries import word_rule
from gistline.text.cleaning import fold
from gistline.text.language import language_stop_words
from gistline.text.lemmas import check_mode
from gistline.text.tokens import tokenize
from gistline.text.unspaced import traditional_spellings
from gistline.text.view import Normalization

logger = logging.getLogger("gistline")

# Dropping these would turn "not good" into "good".
_NEGATIONS = {
    "ar": "لا لم لن ليس ليست ما غير",
    "ca": "no mai ni cap res sense tampoc",
    "cs": "ne není nic nikdy ani bez žádný",
    "da": "ikke aldrig ingen intet uden",
    "de": "nicht nichts nie niemals niemand kein keine keinem keinen keiner keines nein ohne weder",
    "el": "δεν δε μη μην όχι ούτε ποτέ χωρίς",
    "en": "no not n't never none nor neither nobody noone nothing nowhere cannot without",
    "es": "no ni nunca jamás nada nadie ningún ninguna ninguno ningunas ningunos sin tampoco",
    "fi": "ei en et emme ette eivät eikä ilman koskaan",
    "fr": "ne n' pas non ni jamais rien aucun aucune nul sans",
    "hi": "नहीं न ना मत बिना",
    "hu": "nem ne sem se nincs soha semmi nélkül",
    "id": "tidak tak bukan belum jangan tanpa",
    "it": "non no né mai niente nulla nessun nessuna nessuno neanche nemmeno neppure senza",
    "ja": "ない なく なかっ ず ぬ ん",
    "ko": "안 못 않 없 아니",
    "nb": "ikke aldri ingen nei uten",
    "nl": "niet niets nooit geen niemand nee noch zonder",
    "pl": "nie nic nigdy ani bez żaden żadna żadne",
    "pt": "não nem nunca jamais nada nenhum nenhuma ninguém sem",
    "ro": "nu nici niciodată nimic nimeni fără",
    "ru": "не нет ни никогда ничего никто никак нельзя без",
    "sv": "inte ej icke aldrig ingen inget inga nej utan",
    "tr": "değil yok hayır hiç asla",
    "uk": "не ні немає нема ніколи нічого без",
    "zh": "不 没 没有 无 未 非 别 莫 勿 不是 不会 不能 不要 不够 不可 不得 不大 不再 不曾 不必 "
    "不怎么 不对 不满 从不 从未 从无 决不 绝不 绝非 毫不 毫无 并不 并非 并没 并没有 并无 无法",
}


def negations(lang: str) -> frozenset[str]:
    """The words for "not", "never" and the like, where Gistline knows them."""
    return in_every_script(_NEGATIONS.get(lang, "").split(), lang)


def in_every_script(words: Iterable[str], lang: str) -> frozenset[str]:
    """`words` and, for Chinese, their traditional spellings."""
    given = frozenset(words)
    return given | traditional_spellings(sorted(given)) if lang == "zh" else given


def make_normalization(
    lang: str, lemma_mode: str, base: str, add: Iterable[str] = (), keep: Iterable[str] = ()
) -> Normalization:
    """Refuses a language that spaCy lacks, and a lemma mode that the language lacks."""
    language_stop_words(lang)
    check_mode(lang, lemma_mode)
    add, keep = list(add), list(keep)
    caseless = Normalization(lang, lemma_mode, frozenset()).caseless
    stop_words, kept, added = (
        frozenset(caseless(list(map(fold, words))))
        for words in (stop_list(base, lang, add, keep), keep, add)
    )
    return Normalization(lang, lemma_mode, stop_words, kept, added, base == "language")


def stop_list(
    base: str, lang: str, add: Iterable[str] = (), keep: Iterable[str] = ()
) -> frozenset[str]:
    """`base` is "language", "sklearn", "none", or the path of a file with a word a line."""
    add = list(add)
    if several := [word for word in add if len(tokenize([word], word_rule(lang)).keys) > 1]:
        logger.warning("A stop word is one token, so list the parts of: %s.", ", ".join(several))
    words = {fold(word) for word in (*_base_list(base, lang), *add)}
    return frozenset(words - {fold(word) for word in keep} - {""})


def _base_list(base: str, lang: str) -> Iterable[str]:
    if base == "language":
        return in_every_script(map(fold, language_stop_words(lang)), lang) - negations(lang)
    if base == "sklearn":
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return ENGLISH_STOP_WORDS
    if base == "none":
        return ()
    if not Path(base).is_file():
        raise GistlineError(
            f'The stop list "{base}" is not a file. Give "language", "sklearn", "none", or the '
            "path of a file with one word a line."
        )
    text = "".join(TextSource.decode(Source.from_path(Path(base)), None).lines())
    return re.split(r"[\s,;]+", re.sub(r"(?m)^#\s.*", "", text))
