"""Finds the set flags in an array of bytes, without a hard-to-predict branch for each."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from gistline.native.compiling import kernel

# Multiplying by this gathers the low bits of eight bytes into the top byte.
_GATHER = np.uint64(0x0102040810204080)


@kernel
def blank_flags(count: int) -> np.ndarray:
    """At least `count + 1` zero bytes, in the whole blocks of 64 that `flagged_places` reads."""
    return np.zeros(count // 64 * 64 + 64, np.uint8)


@kernel
def flagged_places(flags: np.ndarray) -> np.ndarray:
    """The indices of the ones in an array from `blank_flags`, as `np.flatnonzero` gives them."""
    total = 0
    for i in range(len(flags)):
        total += flags[i]
    places, count, eights = np.empty(total, np.int32), np.uint64(0), flags.view(np.uint64)
    for block in range(len(flags) // 64):
        bits = np.uint64(0)
        for j in range(8):
            bits |= eights[8 * block + j] * _GATHER >> np.uint64(56) << np.uint64(8 * j)
        while bits:
            places[count] = 64 * block + np.int64(trailing_zeros(bits))  # type: ignore[call-arg]
            count += np.uint64(1)
            bits &= bits - np.uint64(1)
    return places
