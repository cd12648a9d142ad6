"""Decides where tokens start, by giving each character a mark: `GAP`, `INSIDE` or `START`.

Each function here is one way to cut text. `tokens.py` turns any of their marks into tokens.
"""

import numpy as np

from gistline.native.compiling import kernel, subroutine
from gistline.native.flags import blank_flags, flagged_places
from gistline.text import unspaced
from gistline.text.characters import (
    APOSTROPHE,
    FLAG_HALF,
    HAN,
    KATAKANA,
    LETTER,
    MARK,
    PUNCTUATION,
    SINGLE,
    SPACE,
    regex_classes,
    token_classes,
)

GAP, INSIDE, START = 0, 1, 2

WORDS, WHOLE_WORDS, JAPANESE_WORDS = WORD_RULES = "words", "whole words", "japanese words"
"""The first has a dictionary only for simplified Chinese. The second adds traditional Chinese,
Thai, Lao, Burmese and Khmer. The third is the second with Han characters read as Japanese."""

_JOINER = 0x200D
_DOT, _COMMA, _N, _T = b".,nt"
# What follows the apostrophe in an English clitic, packed a byte a letter.
_CLITICS = tuple(int.from_bytes(end) for end in (b"s", b"m", b"d", b"re", b"ve", b"ll"))
# The last letter of a word that French, Italian or Catalan elides: l', qu', dell'.
_ELIDED = tuple(b"cdjlmnstu")


def mark_words(codes: np.ndarray, rule: str) -> tuple[np.ndarray, bool]:
    """Words, numbers, clitics, punctuation and emoji, by one of `WORD_RULES`.

    Also tells whether the text has a script without spaces, which is where the rules differ.
    """
    marks, has_east_asian, has_southeast_asian = _mark_words(codes, token_classes())
    if has_east_asian:
        classes = token_classes()[codes]
        if rule == JAPANESE_WORDS:
            is_japanese = (classes >= HAN) & (classes <= KATAKANA)
            marks[is_japanese] = INSIDE
            marks[unspaced.japanese_starts(codes, is_japanese)] = START
        else:
            spelling = codes if rule == WORDS else unspaced.simplified(codes)
            marks[unspaced.chinese_starts(spelling, classes == HAN)] = START
    if has_southeast_asian and rule != WORDS:
        is_chosen = unspaced.is_southeast_asian(codes)
        marks[is_chosen] = INSIDE
        marks[unspaced.southeast_asian_starts(codes, is_chosen)] = START
    return marks, has_east_asian or has_southeast_asian


def word_rule(lang: str, whole_words: bool = True) -> str:
    """Which of `WORD_RULES` cuts the texts of a language."""
    if not whole_words:
        return WORDS
    return JAPANESE_WORDS if lang == "ja" else WHOLE_WORDS


def mark_runs(codes: np.ndarray) -> np.ndarray:
    r"""The textbook rule, `\w+|[^\w\s]+`."""
    classes = regex_classes()[codes]
    marks = np.where(classes != np.roll(classes, 1), START, INSIDE).astype(np.uint8)
    marks[classes == SPACE] = GAP
    return marks


def mark_characters(codes: np.ndarray) -> np.ndarray:
    """Each character with its combining marks, and the first of each run of spaces."""
    return _mark_characters(codes, token_classes())


@kernel
def _mark_characters(codes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    marks, follows_space = np.empty(len(codes), np.uint8), True
    for i in range(len(codes)):
        current = classes[codes[i]]
        is_gap, is_inside = follows_space & (current == SPACE), ~follows_space & (current == MARK)
        marks[i] = GAP if is_gap else INSIDE if is_inside else START
        follows_space = current == SPACE
    return marks


@kernel
def _mark_words(codes: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, bool, bool]:
    # The usual case, in loops simple enough to vectorize: a token is a run of one class.
    kinds = np.zeros(len(codes) + 1, np.uint8)
    before, after = kinds[:-1], kinds[1:]
    for i in range(len(codes)):
        after[i] = classes[codes[i]]
    marks = np.empty(len(codes), np.uint8)
    is_special, has_east_asian, has_southeast_asian = blank_flags(len(codes)), False, False
    for i in range(len(codes)):
        marks[i] = _run_mark(before[i], after[i])
        is_special[i] = after[i] >= SINGLE
        has_east_asian |= (after[i] >= HAN) & (after[i] <= KATAKANA)
    next_kinds, is_next_special = after[1:], is_special[1:]
    for i in range(len(next_kinds)):  # Punctuation after a to z starts a token, as marked.
        is_small_letter = np.uint32(codes[i] - np.uint32(97)) < 26
        is_next_special[i] &= ~(is_small_letter & (next_kinds[i] == PUNCTUATION))
    # The rest look at their neighbours, and may pass for another class to the next character.
    for i in flagged_places(is_special):
        previous, current = before[i], after[i]
        has_southeast_asian |= 0x0E00 <= codes[i] < 0x1800  # From Thai to Khmer
        if current == MARK and previous != SPACE:
            marks[i], after[i] = INSIDE, previous
        elif current == APOSTROPHE and previous == LETTER:
            after[i] = _mark_apostrophe(codes, classes, marks, i)
        elif current == PUNCTUATION and previous == LETTER and _is_inside_number(codes, i):
            marks[i], after[i] = INSIDE, LETTER
        elif current != previous:
            marks[i] = START
        elif current == PUNCTUATION:  # "!!!" is one token, and "?!" two.
            marks[i] = INSIDE if _plain(codes, i) == _plain(codes, i - 1) else START
        elif current == FLAG_HALF:
            marks[i] = INSIDE if marks[i - 1] == START else START
        else:
            marks[i] = INSIDE if codes[i - 1] == _JOINER else START
        if after[i] != current and i + 1 < len(codes):
            marks[i + 1] = _run_mark(after[i], after[i + 1])
    return marks, has_east_asian, has_southeast_asian


@subroutine
def _run_mark(previous: int, current: int) -> int:
    return (current != SPACE) * (INSIDE + (current != previous))


@subroutine
def _mark_apostrophe(codes: np.ndarray, classes: np.ndarray, marks: np.ndarray, i: int) -> int:
    """Mark an apostrophe that follows a letter; return the class that the next letter sees."""
    letters, ending = 0, 0
    while letters < 3 and i + letters + 1 < len(codes):
        if classes[codes[i + letters + 1]] != LETTER:
            break
        letters += 1
        ending = ending << 8 | min(_plain(codes, i + letters), 255)
    marks[i] = START if letters == 0 or ending in _CLITICS else INSIDE
    if ending == _T and _plain(codes, i - 1) == _N:
        marks[i - 1] = START
    elif marks[i] == INSIDE and _plain(codes, i - 1) in _ELIDED:
        return APOSTROPHE
    return LETTER if letters else APOSTROPHE


@subroutine
def _is_inside_number(codes: np.ndarray, i: int) -> bool:
    """Whether character `i` is the point of "3.5" or the comma of "1,000"."""
    if not 48 <= _plain(codes, i - 1) <= 57:
        return False
    digits = 0
    while digits < 4 and i + digits + 1 < len(codes) and 48 <= _plain(codes, i + digits + 1) <= 57:
        digits += 1
    return (_plain(codes, i) == _DOT and digits > 0) or (codes[i] == _COMMA and digits == 3)


@subroutine
def _plain(codes: np.ndarray, i: int) -> int:
    """Character `i`, with full-width forms narrowed and ASCII capitals lowered."""
    code = np.int64(codes[i])
    if 0xFF01 <= code <= 0xFF5E:
        code -= 0xFEE0
    return int(code + 32 if 65 <= code <= 90 else code)
