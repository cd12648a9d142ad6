"""A hash table from 64-bit keys to 64-bit values, filled and read a whole array at a time.

A table is an array of (key, value) slots, at most half full. Key 0 marks an empty slot, so it
cannot be stored and is never found. One thread may insert while others look up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gistline.native.compiling import kernel, prefetch, subroutine

MISSING = -1
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_LOOKAHEAD = 24
_KEYS_AT_ONCE = 1024


def empty_table(entries: int) -> np.ndarray:
    """A table with room for at least `entries` keys."""
    return _empty_slots(_slots_for(entries))


def make_table(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A table that maps each of `keys` to the value at the same index."""
    table = empty_table(len(keys))
    insert(table, keys.astype(np.int64), values.astype(np.int64))
    return table


class SievedTables(NamedTuple):
    """Read-only tables for `look_up_sieved`. Table `i` spans `bounds[i]:bounds[i + 1]`.

    The sieve is a Bloom filter with one hash, which rejects most absent keys without a probe.
    """

    sieve: np.ndarray
    slots: np.ndarray
    bounds: np.ndarray

    @staticmethod
    def of(entries: Sequence[tuple[np.ndarray, np.ndarray]]) -> "SievedTables":
        """Build one table from each pair of keys and values."""
        bounds = np.cumsum([0, *(_slots_for(len(keys)) for keys, _ in entries)])
        sieve, slots = np.zeros(bounds[-1], np.uint8), _empty_slots(bounds[-1])
        for (keys, values), start, end in zip(entries, bounds, bounds[1:], strict=False):
            insert(slots[start:end], keys, values)
            _fill_sieve(sieve[start:end], keys)
        return SievedTables(sieve, slots, bounds)


def _slots_for(entries: int) -> int:
    return 2 << max(entries - 1, 1).bit_length()


def _empty_slots(count: int) -> np.ndarray:
    slots = np.zeros((count, 2), np.int64)
    slots[:, 1] = MISSING
    return slots


@subroutine
def _home(key: int, mask: np.uint64) -> np.uint64:
    return (np.uint64(key) * _SPREAD >> np.uint64(32)) & mask


@subroutine
def _probe(table: np.ndarray, key: int, mask: np.uint64) -> np.uint64:
    """The slot that holds `key`, or the empty one where it belongs."""
    slot = _home(key, mask)
    while (table[slot, 0] != 0) & (table[slot, 0] != key):
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def insert(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    """Set each key's value, skipping key 0. The table must already have room for the keys."""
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
        # A miss sets every bit, giving MISSING (-1). A branch here would often be mispredicted.
        values[i] = table[slot, 1] | -np.int64(table[slot, 0] != keys[i])
    return values


@kernel
def number_distinct(keys: np.ndarray, places: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Write an id for each distinct `keys[places]` to `numbers`. Return where each first occurs."""
    size = 2
    while size < 2 * len(places):
        size *= 2
    seen, mask = np.full(size, -1, np.int32), np.uint64(size - 1)
    firsts, count = np.empty(len(places), np.int64), 0
    for place in places:
        slot = _home(keys[place], mask)
        while seen[slot] >= 0 and keys[firsts[seen[slot]]] != keys[place]:
            slot = (slot + np.uint64(1)) & mask
        if seen[slot] < 0:
            seen[slot], firsts[count] = count, place
            count += 1
        numbers[place] = seen[slot]
    return firsts[:count]


@kernel
def _fill_sieve(sieve: np.ndarray, keys: np.ndarray) -> None:
    for key in keys:
        bit = _home(key, np.uint64(8 * len(sieve) - 1))
        sieve[bit >> np.uint64(3)] |= np.uint64(1) << (bit & np.uint64(7))


@kernel
def look_up_sieved(
    sieve: np.ndarray, table: np.ndarray, keys: np.ndarray, values: np.ndarray
) -> None:
    """Write each key's value, or `MISSING`, into `values`."""
    mask, last_bit = np.uint64(len(table) - 1), np.uint64(8 * len(sieve) - 1)
    places, slots = np.empty(_KEYS_AT_ONCE + 1, np.uint64), np.empty(_KEYS_AT_ONCE + 1, np.uint64)
    for first in range(0, len(keys), _KEYS_AT_ONCE):
        count = np.uint64(0)
        for i in range(np.uint64(first), np.uint64(min(first + _KEYS_AT_ONCE, len(keys)))):
            bit = _home(keys[i], last_bit)
            places[count], values[i] = i, MISSING
            count += np.uint64(sieve[bit >> np.uint64(3)] >> (bit & np.uint64(7)) & 1)
        for j in range(count):
            slots[j] = _home(keys[places[j]], mask)
            prefetch(table, slots[j])
        # Each round looks at one slot for each key that is left. No branch depends on a key.
        while count:
            left = np.uint64(0)
            for j in range(count):
                place, slot = places[j], slots[j]
                is_other = table[slot, 0] != keys[place]
                values[place] = table[slot, 1] | -np.int64(is_other)
                places[left], slots[left] = place, (slot + np.uint64(1)) & mask
                left += np.uint64(is_other & (table[slot, 0] != 0))
            count = left
