"""Finds the words of scripts that are written without spaces, with jieba's and ICU's dictionaries.

Each function sees only its own script, with everything else blanked. So the words that it finds
do not depend on what stands between them, or on the other texts of a batch.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np

from gistline.text.characters import SOUTHEAST_ASIAN, code_points

_COMMON_HAN = range(0x4E00, 0xA000)
_KANJI = re.compile("[\u3005\u3400-\u9fff]+")
_HIRAGANA = re.compile("[\u3041-\u309f]+")
# Particles and forms of "to be". They follow a word, and are no part of its ending.
_JAPANESE_PARTICLE = re.compile(
    "[はがをにへとでものやねよなだ]|です|から|まで|より|など|[にでと][はも]|との|ので|のに|ため"
    "|こと|もの|だけ|だが|けど|という|として|について|により|によって"
)
# A noun in kanji, and the verb "to do" after it: 利用した. In 美味しい it is an adjective's ending.
_NOUN_AND_TO_DO = re.compile(
    f"({_KANJI.pattern[:-1]}{{2,}})((?:し(?![いかくさ])|す|さ[れせ]|でき).*)"
)


def chinese_starts(codes: np.ndarray, is_han: np.ndarray) -> np.ndarray:
    """Where the words start among the Han characters, by jieba's algorithm."""
    import rjieba

    return _starts(rjieba.cut(_only(codes, is_han)), is_han)


def simplified(codes: np.ndarray) -> np.ndarray:
    """`codes` with each traditional Chinese character simplified, as jieba's dictionary has it."""
    table = _simplifications()
    return np.where(codes < len(table), table.take(codes, mode="clip"), codes)


def traditional_spellings(words: Iterable[str]) -> set[str]:
    """Simplified Chinese `words` as they are written in Taiwan and in Hong Kong."""
    lines = "\n".join(words)
    return {word for name in ("s2tw", "s2hk") for word in _converter(name).convert(lines).split()}


def is_southeast_asian(codes: np.ndarray) -> np.ndarray:
    """Which characters are Thai, Lao, Burmese or Khmer."""
    return np.logical_or.reduce([(codes >= low) & (codes <= high) for low, high in SOUTHEAST_ASIAN])


def southeast_asian_starts(codes: np.ndarray, is_chosen: np.ndarray) -> np.ndarray:
    """Where the words start among the chosen characters. ICU picks a dictionary by the script."""
    from icu4py.breakers import WordBreaker

    return _starts(WordBreaker(_only(codes, is_chosen), "th"), is_chosen)


def japanese_starts(codes: np.ndarray, is_chosen: np.ndarray) -> np.ndarray:
    """Where the words start among the chosen kanji and kana."""
    from icu4py.breakers import WordBreaker

    return _starts(_with_endings(WordBreaker(_only(codes, is_chosen), "ja")), is_chosen)


def _with_endings(pieces: Iterable[str]) -> Iterator[str]:
    """Join what ICU cuts too finely: 広|か|っ|た is one word, and so is 従業|員."""
    words: list[list[str]] = []
    for piece in pieces:
        if words and _continues(words[-1], piece):
            words[-1].append(piece)
        else:
            words.append([piece])
    for word in map("".join, words):
        parts = _NOUN_AND_TO_DO.fullmatch(word)
        yield from parts.groups() if parts else [word]


def _continues(word: list[str], piece: str) -> bool:
    """Whether `piece` is a suffix or an inflected ending of the pieces in `word`."""
    if not _KANJI.match(word[0]) or _JAPANESE_PARTICLE.fullmatch(piece):
        return False
    ends_in_kanji = _KANJI.match(word[-1][-1]) is not None
    is_lone_kanji = len(word) == len(word[0]) == 1
    if _KANJI.match(piece):
        return ends_in_kanji and (is_lone_kanji or len(piece) == 1)
    is_next_word = ends_in_kanji and not is_lone_kanji and len(piece) > 2
    return _HIRAGANA.fullmatch(piece) is not None and not is_next_word


def _only(codes: np.ndarray, is_chosen: np.ndarray) -> str:
    return np.where(is_chosen, codes, np.uint32(32)).tobytes().decode("utf-32-le")


def _starts(words: Iterable[str], is_chosen: np.ndarray) -> np.ndarray:
    is_start = np.zeros(len(is_chosen) + 1, bool)
    is_start[np.cumsum([0, *map(len, words)])] = True
    # ICU joins a stray vowel sign to the space before it, but every run must start a token.
    is_start[1:] |= ~is_chosen
    return np.flatnonzero(is_start[:-1] & is_chosen)


@cache
def _converter(name: str) -> Any:
    from opencc import OpenCC

    return OpenCC(name)


@cache
def _simplifications() -> np.ndarray:
    """For each code point up to the last common Han character, its simplified form."""
    table = np.arange(_COMMON_HAN.stop, dtype=np.uint32)
    lines = _converter("t2s").convert("\n".join(map(chr, _COMMON_HAN)))
    table[_COMMON_HAN.start :] = code_points(lines)[::2]
    return table
