"""A hash table from 64-bit keys to 64-bit values, filled and read a whole array at a time.

A table is an array of (key, value) slots, at most half full. Key 0 marks an empty slot, so it
cannot be stored and is never found. One thread may insert while others look up.
"""

import numpy as np

from gistline.native.compiling import kernel, prefetch

MISSING = -1
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_LOOKAHEAD = 24


def empty_table(entries: int) -> np.ndarray:
    """A table with room for at least `entries` keys."""
    table = np.zeros((2 << max(entries - 1, 1).bit_length(), 2), np.int64)
    table[:, 1] = MISSING
    return table


def make_table(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    table = empty_table(len(keys))
    insert(table, keys.astype(np.int64), values.astype(np.int64))
    return table


class SievedTable:
    """A fixed table for lookups that mostly miss. A small array of bits turns most misses away."""

    def __init__(self, keys: np.ndarray, values: np.ndarray) -> None:
        self._table = make_table(keys, values)
        self._sieve = _sieve_of(self._table)

    def look_up(self, keys: np.ndarray, values: np.ndarray) -> None:
        """Write each key's value, or `MISSING`, into `values`."""
        _look_up_sieved(self._sieve, self._table, keys, values)


@kernel
def _home(key: int, mask: np.uint64) -> np.uint64:
    return (np.uint64(key) * _SPREAD >> np.uint64(32)) & mask


@kernel
def _probe(table: np.ndarray, key: int, mask: np.uint64) -> np.uint64:
    """The slot that holds `key`, or the empty one where it belongs."""
    slot = _home(key, mask)
    while (table[slot, 0] != 0) & (table[slot, 0] != key):
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def insert(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    mask = np.uint64(len(table) - 1)
    for i in range(len(keys)):
        prefetch(table, _home(keys[min(i + _LOOKAHEAD, len(keys) - 1)], mask))
        slot = _probe(table, keys[i], mask)
        if keys[i] != 0:
            table[slot, 1] = values[i]
            table[slot, 0] = keys[i]


@kernel
def look_up(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The value of each key, or `MISSING`."""
    mask = np.uint64(len(table) - 1)
    values = np.empty(len(keys), np.int64)
    for i in range(len(keys)):
        prefetch(table, _home(keys[min(i + _LOOKAHEAD, len(keys) - 1)], mask))
        slot = _probe(table, keys[i], mask)
        # All ones, which is MISSING, for another key: hit or miss is too random to branch on.
        values[i] = table[slot, 1] | -np.int64(table[slot, 0] != keys[i])
    return values


@kernel
def _sieve_of(table: np.ndarray) -> np.ndarray:
    sieve = np.zeros(len(table), np.uint8)
    for key in table[:, 0]:
        bit = _home(key, np.uint64(8 * len(sieve) - 1))
        sieve[bit >> np.uint64(3)] |= np.uint64(key != 0) << (bit & np.uint64(7))
    return sieve


@kernel
def _look_up_sieved(
    sieve: np.ndarray, table: np.ndarray, keys: np.ndarray, values: np.ndarray
) -> None:
    # Reading the bits and gathering the survivors are quicker as two loops than as one.
    passed = np.empty(len(keys), np.uint8)
    for i in range(len(keys)):
        bit = _home(keys[i], np.uint64(8 * len(sieve) - 1))
        passed[i] = sieve[bit >> np.uint64(3)] >> (bit & np.uint64(7)) & 1
    places, survivors = np.empty(len(keys), np.uint32), np.empty(len(keys), np.int64)
    count = np.uint64(0)
    for i in range(len(keys)):
        places[count], survivors[count], values[i] = i, keys[i], MISSING
        count += np.uint64(passed[i])
    for j, value in enumerate(look_up(table, survivors[:count])):
        values[places[j]] = value
