"""Hashes each pair of adjacent words, whatever their case and the punctuation between them."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gistline.native.compiling import kernel

_MIX = np.uint64(0xD6E8FEB86659FD93)
_FIRST_IDEOGRAPH = 0x2E80


def shingles(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Hashes and offsets: text `i` has `hashes[offsets[i]:offsets[i + 1]]`.

    A text's first and last words also pair with its two ends. In Chinese and other scripts
    without spaces, each character and the one before it stand for a word.
    """
    joined = " ".join([*texts, ""]).encode("utf-32-le", "surrogatepass")
    bounds = np.cumsum([0, *(len(text) + 1 for text in texts)])
    return _shingles(np.frombuffer(joined, np.uint32), bounds, _letters())


@cache
def _letters() -> np.ndarray:
    """For each code point of the first plane, its lower case if it is in words, or else 0."""
    codes = np.arange(0x10000, dtype=np.uint32)
    cased = codes[:0x600].view("U1")  # Latin, Greek, Cyrillic and Armenian
    cased[:] = np.strings.lower(cased)
    return (codes * np.strings.isalnum(codes.view("U1"))).astype(np.uint16)


@kernel
def _shingles(
    codes: np.ndarray, bounds: np.ndarray, letters: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each text ends in a space, so there is room for a hash at each character and one more."""
    hashes, offsets = np.empty(len(codes) + 1, np.uint64), np.zeros(len(bounds), np.int64)
    zero, one = np.uint64(0), np.uint64(1)
    for text in range(len(bounds) - 1):
        words, word, count = hashes[offsets[text] :], zero, zero
        was_letter = zero
        for code in codes[bounds[text] : bounds[text + 1]]:
            letter = np.uint64(letters[min(code, np.uint32(0xFFFF))])
            if letter >= _FIRST_IDEOGRAPH:
                words[count] = word << np.uint64(16) | letter
                word, count, was_letter = letter, count + one, zero
            else:  # Arithmetic is faster here than an `if` at the end of each word.
                words[count], is_letter = word, np.uint64(letter != 0)
                count += was_letter & ~is_letter
                rotated = word << np.uint64(5) | word >> np.uint64(59)
                word = (rotated + letter) & (zero - is_letter)
                was_letter = is_letter
        words[count] = previous = zero
        count += np.uint64(count > 0)
        for i in range(count):
            mixed, previous = (previous * _MIX + words[i]) * _MIX, words[i]
            mixed = (mixed ^ mixed >> np.uint64(32)) * _MIX
            words[i] = mixed ^ mixed >> np.uint64(32)
        offsets[text + 1] = offsets[text] + np.int64(count)
    return hashes, offsets
