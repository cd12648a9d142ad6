"""Finds n-grams in a stream of term ids, and counts them for each text."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from gistline.features.rows import Rows
from gistline.native.compiling import kernel
from gistline.native.table import look_up, make_table
from gistline.native.threads import in_parallel
from gistline.text.vocabulary import TermIds

ROOT = -1


class Ngrams:
    """A trie of n-grams: node `i` is node `parents[i]` followed by the word `words[i]`.

    Nodes are ordered by length. The first are the vocabulary's words, each under its own id.
    Lookups are exact: no two n-grams share a node, as they would share a hash bucket.
    """

    def __init__(self, parents: np.ndarray, words: np.ndarray) -> None:
        self.parents = parents.astype(np.int32)
        self.words = words.astype(np.int32)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def lengths(self) -> np.ndarray:
        """How many words each node has."""
        lengths, ancestors = np.ones(len(self), np.int8), self.parents
        while (longer := ancestors != ROOT).any():
            lengths += longer
            ancestors = np.where(longer, self.parents[ancestors], ROOT)
        return lengths

    @cached_property
    def _tables(self) -> list[np.ndarray]:
        """For each length from two, the nodes by parent and last word."""
        keys = (self.parents.astype(np.int64) + 1) << 32 | self.words
        levels = range(2, self.lengths.max(initial=1) + 1)
        nodes = [np.flatnonzero(self.lengths == length) for length in levels]
        return [make_table(keys[level], level) for level in nodes]

    def find(self, stream: TermIds) -> np.ndarray:
        """`found[n - 1, i]` is the node of the n-gram that ends at term `i`, or negative."""
        found = np.empty((len(self._tables) + 1, len(stream.ids)), np.int32)
        found[0] = stream.ids
        for level, table in enumerate(self._tables):
            found[level + 1] = look_up(table, _extend(found[level], *stream))
        return found

    def spell(self, node: int) -> list[int]:
        """The word ids of a node."""
        words = []
        while node != ROOT:
            words.append(int(self.words[node]))
            node = self.parents[node]
        return words[::-1]

    def keep(self, nodes: np.ndarray) -> tuple["Ngrams", np.ndarray]:
        """A trie with `nodes` and what they are built from, and the old number of each new node."""
        needed = np.zeros(len(self) + 1, bool)  # The extra place stands for ROOT.
        needed[nodes] = True
        for _ in range(self.lengths.max(initial=1) - 1):
            needed[self.parents[needed[:-1]]] = True
        needed[self.words[needed[:-1]]] = True
        kept = np.flatnonzero(needed[:-1])
        new_nodes = np.append(np.cumsum(needed[:-1]) - 1, ROOT)
        return Ngrams(new_nodes[self.parents[kept]], new_nodes[self.words[kept]]), kept


def learn_ngrams(streams: Sequence[TermIds], words: int, longest: int, min_count: int) -> Ngrams:
    """Every n-gram up to `longest` words that occurs at least `min_count` times.

    An n-gram is only counted if its start was frequent enough, one length at a time.
    """
    levels = [np.arange(words, dtype=np.int64)]
    endings = [stream.ids for stream in streams]
    bounds = np.cumsum([0, *map(len, endings)])
    keys = np.empty(bounds[-1], np.int64)

    def write_keys(table: np.ndarray | None, part: int) -> None:
        if table is not None:
            endings[part] = look_up(table, _extend(endings[part], *streams[part])).astype(np.int32)
        keys[bounds[part] : bounds[part + 1]] = _extend(endings[part], *streams[part])

    for length in range(2, longest + 1):
        nodes = sum(map(len, levels[:-1])) + np.arange(len(levels[-1]))
        table = make_table(levels[-1], nodes) if length > 2 else None
        in_parallel(partial(write_keys, table), range(len(streams)))
        keys.sort()
        levels.append(_long_runs(keys[keys.searchsorted(1) :], min_count))
    all_keys = np.concatenate(levels)
    return Ngrams((all_keys >> 32) - 1, all_keys & 0xFFFFFFFF)


def tally(found: np.ndarray, offsets: np.ndarray, columns: np.ndarray, width: int) -> Rows:
    """Count for each text the nodes in `found`, as `columns[node]`, skipping negative ones."""
    return Rows._make((*_tally(found, offsets, columns), width))


@kernel
def _long_runs(keys: np.ndarray, length: int) -> np.ndarray:
    """The sorted `keys` that occur at least `length` times."""
    frequent = np.empty(len(keys) // length + 1, np.int64)
    size, run, previous = np.uint64(0), 0, 0
    for key in keys:
        run = run * (key == previous) + 1
        frequent[size] = previous = key
        size += np.uint64(run == length)
    return frequent[:size]


@kernel
def _extend(endings: np.ndarray, ids: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For each term, the key of the node that ends just before it plus that term, or 0."""
    keys = np.empty(len(ids), np.int64)
    before, after, rest = endings[:-1], ids[1:], keys[1:]
    for i in range(len(after)):
        rest[i] = (np.int64(before[i]) + 1) << 32 | after[i] if (before[i] | after[i]) >= 0 else 0
    for start in offsets:
        if start < len(ids):
            keys[start] = 0
    return keys


@kernel
def _tally(
    found: np.ndarray, offsets: np.ndarray, node_columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    longest = 0
    for text in range(len(offsets) - 1):
        longest = max(longest, offsets[text + 1] - offsets[text])
    slots = 64
    while slots < 8 * min(longest * len(found), len(node_columns)):
        slots *= 2
    # A hash table from column to output entry. Entries of earlier texts count as empty.
    entries = np.zeros(slots, np.uint32)
    present = np.empty(longest * len(found) + 1, np.int32)
    row_offsets = np.zeros(len(offsets), np.int64)
    columns = np.empty(found.size + 1, np.uint32)
    counts = np.zeros(found.size + 1, np.float32)
    size = np.uint32(1)
    for text in range(len(offsets) - 1):
        total = 0
        for level in range(len(found)):
            for node in found[level, offsets[text] : offsets[text + 1]]:
                column = node_columns[np.uint32(max(node, 0))]
                present[np.uint64(total)] = column
                total += (column | node) >= 0
        mask = 63
        while mask < min(8 * total, slots - 1):
            mask = 2 * mask + 1
        first = size
        for column in present[:total]:
            slot = np.uint64(column * 0x9E3779B1 >> 20 & mask)
            while (entries[slot] >= first) & (columns[entries[slot]] != column):
                slot = np.uint64((np.int64(slot) + 1) & mask)
            is_new = entries[slot] < first
            entry = size if is_new else entries[slot]
            entries[slot], columns[entry] = entry, column
            counts[entry] += 1
            size = np.uint32(size + is_new)
        row_offsets[text + 1] = size - 1
    return row_offsets, columns[1:size], counts[1:size]
