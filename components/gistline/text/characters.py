"""Sorts every Unicode character into the few classes that decide where tokens start."""

import unicodedata
from functools import cache

import numpy as np

SPACE = 0
LETTER = 1  # Digits too: "mp3" and "1st" are words.
HAN = 2
HIRAGANA = 3
KATAKANA = 4
SINGLE = 5  # A token by itself: emoji, and letters of scripts written without spaces.
# The classes from here on need a look at their neighbours.
PUNCTUATION = 6
APOSTROPHE = 7
MARK = 8
FLAG_HALF = 9

FIRST_IDEOGRAPH = "\u2e80"
"""From here on, one character can be a word."""

SOUTHEAST_ASIAN = [(0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF)]
"""The first and last code points of Thai with Lao, of Burmese, and of Khmer."""

_BY_CATEGORY = {"Cc": SPACE, "Cf": MARK, "Sm": PUNCTUATION}
_BY_INITIAL = {"Z": SPACE, "L": LETTER, "N": LETTER, "M": MARK, "P": PUNCTUATION}
_LETTER_RANGES = {
    HAN: [(0x3005, 0x3007), (0x3400, 0x9FFF), (0xF900, 0xFAFF)],
    HIRAGANA: [(0x3041, 0x309F)],
    KATAKANA: [(0x30A1, 0x30FF), (0xFF66, 0xFF9F)],
    SINGLE: SOUTHEAST_ASIAN,
}
_FIRST_TWO_PLANES = 0x20000
# Asking Unicode about a character takes time, so blocks of ideographs and Hangul are skipped, and
# so are surrogates and private use, which are `SINGLE`.
_ALL_LETTERS = range(0x3400, 0x4DC0), range(0x4E00, 0xA000), range(0xAC00, 0xD7A4)
_MIXED = (
    range(0x3400), range(0x4DC0, 0x4E00), range(0xA000, 0xAC00), range(0xD7A4, 0xD800),
    range(0xF900, _FIRST_TWO_PLANES),
)  # fmt: skip


def is_unspaced(letter: str) -> bool:
    """Whether `letter` is of a script that is written without spaces between words."""
    ranges = (span for spans in _LETTER_RANGES.values() for span in spans)
    return any(first <= ord(letter) <= last for first, last in ranges)


def code_points(text: str) -> np.ndarray:
    """The number of each character of `text`."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def token_classes() -> np.ndarray:
    """The class of each code point."""
    classes = np.full(0x110000, SINGLE, np.uint8)
    for block in _ALL_LETTERS:
        classes[block.start : block.stop] = LETTER
    for block in _MIXED:
        classes[block.start : block.stop] = _classes_by_category(block)
    for script, ranges in _LETTER_RANGES.items():
        for first, last in ranges:
            part = classes[first : last + 1]
            part[part == LETTER] = script
    classes[_FIRST_TWO_PLANES:0x40000] = HAN
    classes[0x1F1E6:0x1F200] = FLAG_HALF
    classes[0x1F3FB:0x1F400] = MARK  # Skin tones
    classes[0xE0000:0xE01F0] = MARK  # Flag tags and variation selectors
    classes[code_points("'’‘ʼ´＇")] = APOSTROPHE
    classes[code_points("\u200b\ufeff")] = SPACE
    return classes


def _classes_by_category(block: range) -> np.ndarray:
    characters = np.arange(block.start, block.stop, dtype=np.uint32).tobytes().decode("utf-32-le")
    names = np.frombuffer("".join(map(unicodedata.category, characters)).encode(), ">u2")
    class_of = np.full(1 << 16, SINGLE, np.uint8)
    for initial, kind in _BY_INITIAL.items():
        class_of[ord(initial) << 8 : ord(initial) + 1 << 8] = kind
    for name, kind in _BY_CATEGORY.items():
        class_of[int.from_bytes(name.encode())] = kind
    return class_of[names]


@cache
def regex_classes() -> np.ndarray:
    r"""The class of each code point as `re` sees it: `\s`, `\w` or neither."""
    characters = np.arange(0x110000, dtype=np.uint32).view("U1")
    classes = np.where(np.strings.isalnum(characters), LETTER, PUNCTUATION).astype(np.uint8)
    classes[np.strings.isspace(characters)] = SPACE
    classes[ord("_")] = LETTER
    return classes
