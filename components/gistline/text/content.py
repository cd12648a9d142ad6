"""Tells content words from the rest, more strictly than a classifier's stop list does."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from gistline.errors import GistlineError
from gistline.text.cleaning import fold
from gistline.text.filler import FILLER, SUBJECT_WORDS
from gistline.text.language import english_share, identify_language
from gistline.text.stopwords import in_every_script, negations, stop_list
from gistline.text.tokens import tokenize
from gistline.text.view import Normalization

COMPOUNDING_LANGUAGES = ("th", "vi")
"""Many of their words are cut into two tokens, of which one may be spelled like a stop word."""

_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 200, 200
_FEWEST_WORDS = 4
# A text is taken to be in a language if this share of its words are on that language's stop list.
_STOP_WORD_SHARE = 0.2
# A language is present if this share of the sampled texts are in it, and at least two.
_PRESENT_SHARE = 0.03
_SURELY_ENGLISH = 0.8
_FRAGMENT = re.compile(
    "[\u3041-\u309f]{1,2}|[ぁぃぅぇぉっゃゅょんー].*|[\u30a0-\u30ff]"  # Japanese: kana, verbs
    "|[\u3041-\u309f]*(?:ま[せすし]|です|でし|し[たてま]|っ[たて]|りま)[\u3041-\u309f]*"
    "|.[\u0e31\u0e34-\u0e3a\u0e46-\u0e4e]?(?<=[\u0e00-\u0eff])"  # Thai and Lao: one letter
    "|[\u1100-\u11ff\u3130-\u318f]+|[가-힣]"  # Korean: loose letters, or one syllable
    "|(?:[같있없않싶좋했됐겠][가-힣]*)"  # Korean: auxiliary verbs
    "|[가-힣]*(?:[아어여워해돼래네세에예게까나고데지죠]요|니다|는데|[았었였겠][가-힣]+|[을일할될걸]까)"
    "|[가-힣]{2,}(?:네|야지|는지|는게)"
)


def for_topics(
    normalization: Normalization, texts: Sequence[str], seed_words: Iterable[str]
) -> Normalization:
    """With negations, filler and the stop words of every other language in `texts` added.

    A stop list that the user gave in place of the language's stays as it is.
    """
    if not normalization.has_language_list:
        return normalization
    lang = normalization.lang
    listed = normalization.stop_words - set(SUBJECT_WORDS.get(lang, "").split())
    if lang in COMPOUNDING_LANGUAGES:
        listed = frozenset()  # Its list applies once the words are whole.
    more = _empty_words(lang) | _foreign_stop_words(normalization, texts)
    seeds = normalization.caseless(list(map(fold, seed_words)))
    spared = {*seeds, *normalization.lemmas(seeds)}
    more = set(normalization.caseless(list(more))) - spared
    return replace(normalization, stop_words=listed | more | normalization.added_words)


def is_fragment(term: str) -> bool:
    """Whether a Japanese, Thai or Korean term is a leftover of word breaking, or mere grammar."""
    return not term.isascii() and _FRAGMENT.fullmatch(term) is not None


def _empty_words(lang: str) -> set[str]:
    return set(map(fold, negations(lang) | in_every_script(FILLER.get(lang, "").split(), lang)))


def _foreign_stop_words(normalization: Normalization, texts: Sequence[str]) -> set[str]:
    """The stop words of the other languages, but for those that the main one uses more."""
    rows = np.random.default_rng(0).choice(len(texts), min(len(texts), _SAMPLED_TEXTS), False)
    sample = [texts[row][:_SAMPLED_CHARACTERS] for row in rows]
    words_by_text = _words(sample, normalization)
    enough = max(2, _PRESENT_SHARE * len(sample))
    doubtful = [
        words
        for words in words_by_text
        if len(words) >= _FEWEST_WORDS and not _is_in(words, normalization.stop_words, 2)
    ]
    if normalization.lang == "en":  # Terse English has few stop words too.
        doubtful = [words for words in doubtful if english_share(words) < _SURELY_ENGLISH]
    if len(doubtful) < enough:
        return set()  # This spares loading the detector, which takes most of a second.
    by_language = defaultdict(list)
    for words in doubtful:
        by_language[identify_language(" ".join(words))].append(words)
    everywhere, found = Counter(word for words in words_by_text for word in words), set()
    for lang, members in by_language.items():
        if lang == normalization.lang or len(members) < enough:
            continue
        try:
            listed = stop_list("language", lang) | _empty_words(lang)
        except GistlineError:  # spaCy lacks the language.
            continue
        if sum(_is_in(words, listed) for words in members) >= enough:
            here = Counter(word for words in members for word in words)
            found |= {word for word in listed if everywhere[word] <= 4 * here[word] + 1}
    return found


def _words(texts: list[str], normalization: Normalization) -> list[list[str]]:
    tokens = tokenize(texts, "masked " + normalization.word_rule)
    spelled = normalization.caseless(list(map(fold, tokens.spell(np.arange(len(tokens.keys))))))
    return [
        [word for word in spelled[start:end] if word[:1].isalpha()]
        for start, end in pairwise(tokens.offsets)
    ]


def _is_in(words: list[str], stop_words: frozenset[str], fewest: int = 1) -> bool:
    """Whether enough of `words` are stop words for the text to be in their language."""
    return sum(map(stop_words.__contains__, words)) >= max(_STOP_WORD_SHARE * len(words), fewest)
