"""Takes the grammatical endings off Korean and Japanese words, which simplemma does not cover."""

import re

_FIRST_SYLLABLE, _SYLLABLES, _FINALS = 0xAC00, 11_172, 28
_FINAL_L = 8
# Several particles have one form after a consonant and another after a vowel.
_AFTER_CONSONANT = ("이", "은", "을", "과", "으로", "이랑", "이나", "이야", "이다", "이에요")
_AFTER_VOWEL = ("가", "는", "를", "와", "로", "랑", "예요")
_AFTER_EITHER = (
    "도", "만", "의", "에", "들", "에서", "에게", "한테", "께서", "부터", "까지", "보다", "처럼",
    "마다", "입니다", "인데",
)  # fmt: skip
_PARTICLES = sorted([*_AFTER_CONSONANT, *_AFTER_VOWEL, *_AFTER_EITHER], key=len, reverse=True)
# These are rarely the last syllable of a noun, so they are also taken off a noun of one syllable.
_SURE_PARTICLES = frozenset(["은", "을", "는", "를", "에", "에서", "으로"])
# "To do" and "to become" make a verb of a noun: 배송했어요, 걱정돼.
_VERBAL_NOUN = re.compile("([가-힣]{2,}?)(?:[하해했한할함합되돼됐된될됩][가-힣]*)")
_JAPANESE_ADJECTIVE = re.compile("([\u3400-\u9fff].*?)(?:かった|くて|く)")


def korean_stem(word: str) -> str:
    """The noun without its particles: 배송이, 배송은 and 배송에서도 all give 배송."""
    if verbal := _VERBAL_NOUN.fullmatch(word):
        return verbal[1]
    for particle in _PARTICLES:
        stem = word.removesuffix(particle)
        shortest = 1 if particle in _SURE_PARTICLES else 2
        if shortest <= len(stem) < len(word) and _can_follow(stem[-1], particle):
            return korean_stem(stem)
    return word


def japanese_lemma(word: str) -> str:
    """An adjective in its plain form: 広かった and 広くて give 広い."""
    adjective = _JAPANESE_ADJECTIVE.fullmatch(word)
    return adjective[1] + "い" if adjective else word


def _can_follow(letter: str, particle: str) -> bool:
    syllable = ord(letter) - _FIRST_SYLLABLE
    if not 0 <= syllable < _SYLLABLES:
        return True  # The sound of a foreign word or a number cannot be told from its spelling.
    final = syllable % _FINALS
    if particle in _AFTER_VOWEL:
        return final == 0 or (particle == "로" and final == _FINAL_L)
    return final > 0 or particle not in _AFTER_CONSONANT
