"""Gives each token a 64-bit key, reading eight ASCII characters at a step.

A key is odd exactly if its token is a plain word: nothing but the letters a to z.
"""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from gistline.native.compiling import subroutine

_SEED = np.uint64(0xCBF29CE484222325)
_MIX = np.uint64(0xD6E8FEB86659FD93)
# Each character is narrowed to a byte: a to z become 1 to 26, other printable ASCII stays, and
# the rest become _WIDE. So the high bits of a token's bytes tell what kind of token it is.
_WIDE = 0x80
_ANY_WIDE = np.uint64(0x8080808080808080)
_ANY_BUT_LETTERS = np.uint64(0xE0E0E0E0E0E0E0E0)


@subroutine
def hash_tokens(
    codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, ignore_case: bool
) -> np.ndarray:
    """With `ignore_case`, ASCII words that differ only in case share a key, and can be plain."""
    narrow, case_bit = np.zeros(len(codes) // 8 * 8 + 16, np.uint8), np.uint32(32 * ignore_case)
    for i in range(len(codes)):
        letter = np.uint32((codes[i] | case_bit) - np.uint32(97))
        other = codes[i] if np.uint32(codes[i] - np.uint32(32)) < 96 else np.uint32(_WIDE)
        narrow[i] = np.uint32(letter + np.uint32(1)) if letter < 26 else other
    eight_from = as_strided(narrow.view(np.uint64), (len(codes),), (1,))
    keys = np.empty(len(starts), np.uint64)
    for token in range(len(starts)):
        key, seen, at, end = _SEED, np.uint64(0), np.int64(starts[token]), np.int64(ends[token])
        while True:
            spare_bits = np.uint64(8 * max(int(at + 8 - end), 0))
            eight = eight_from[np.uint64(at)] << spare_bits >> spare_bits
            key, seen, at = _mixed(key, eight), seen | eight, at + 8
            if at >= end:
                break
        if seen & _ANY_WIDE:
            for code in codes[starts[token] : end]:
                key = _mixed(key, np.uint64(code))
        keys[token] = key << np.uint64(1) | np.uint64(seen & _ANY_BUT_LETTERS == 0)
    return keys.view(np.int64)


@subroutine
def _mixed(key: np.uint64, value: np.uint64) -> np.uint64:
    return ((key << np.uint64(29) | key >> np.uint64(35)) + value) * _MIX
