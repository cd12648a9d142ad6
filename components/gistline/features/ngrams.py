"""Finds n-grams in a stream of term ids, and counts them for each text."""

import threading
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.native.compiling import kernel
from gistline.native.table import SievedTables, look_up_sieved
from gistline.native.threads import in_parallel, thread_count
from gistline.text.vocabulary import TermIds

ROOT = -1
_KEYS_FOR_THREADS = 500_000
# Each thread keeps one array to count in, since making it anew would cost more than a short text.
_scratch = threading.local()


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
        # Parents ascend, and the nodes of one length are the children of those of the last.
        ends = [0]
        while ends[-1] < len(self):
            ends.append(int(self.parents.searchsorted(ends[-1])))
        return np.repeat(np.arange(1, len(ends), dtype=np.int8), np.diff(ends))

    @cached_property
    def _tables(self) -> SievedTables:
        """For each length from two, the nodes by parent and last word."""
        keys = (self.parents.astype(np.int64) + 1) << 32 | self.words
        levels = range(2, self.lengths.max(initial=1) + 1)
        nodes = [np.flatnonzero(self.lengths == length) for length in levels]
        return SievedTables.of([(keys[level], level) for level in nodes])

    def find(self, stream: TermIds) -> np.ndarray:
        """`found[n - 1, i]` is the node of the n-gram that ends at term `i`, or negative."""
        return _find(*self._tables, *stream)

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
    bounds = np.cumsum([0, *(len(stream.ids) for stream in streams)])
    keys, endings = np.empty(bounds[-1], np.int64), np.empty(bounds[-1], np.int32)

    def write_keys(table: SievedTables | None, part: int) -> None:
        own = slice(bounds[part], bounds[part + 1])
        if table is None:
            endings[own] = streams[part].ids
        else:
            look_up_sieved(*table[:2], _extend(endings[own], *streams[part]), endings[own])
        keys[own] = _extend(endings[own], *streams[part])

    for length in range(2, longest + 1):
        nodes = sum(map(len, levels[:-1])) + np.arange(len(levels[-1]))
        table = SievedTables.of([(levels[-1], nodes)]) if length > 2 else None
        in_parallel(partial(write_keys, table), range(len(streams)))
        _sort(keys)
        levels.append(_long_runs(keys[keys.searchsorted(1) :], min_count))
    all_keys = np.concatenate(levels)
    return Ngrams((all_keys >> 32) - 1, all_keys & 0xFFFFFFFF)


def _sort(keys: np.ndarray) -> None:
    """In place, with the lower and the upper half side by side."""
    if len(keys) < _KEYS_FOR_THREADS or thread_count() == 1:
        keys.sort()
        return
    keys.partition(len(keys) // 2)
    in_parallel(np.ndarray.sort, np.split(keys, [len(keys) // 2]))


def tally(found: np.ndarray, offsets: np.ndarray, columns: np.ndarray, width: int) -> CsrMatrix:
    """Count for each text the nodes in `found`, as `columns[node]`, skipping negative ones."""
    if len(getattr(_scratch, "zeros", ())) <= width:
        _scratch.zeros = np.zeros(width + 1, np.float32)
    return CsrMatrix._make((*_tally(found, offsets, columns, _scratch.zeros), width))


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
def _find(
    sieve: np.ndarray, slots: np.ndarray, bounds: np.ndarray, ids: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    found = np.empty((len(bounds), len(ids)), np.int32)
    for i in range(len(ids)):
        found[0, i] = ids[i]
    for level in range(len(bounds) - 1):
        start, end, keys = bounds[level], bounds[level + 1], _extend(found[level], ids, offsets)
        look_up_sieved(sieve[start:end], slots[start:end], keys, found[level + 1])
    return found


@kernel
def _tally(
    found: np.ndarray, offsets: np.ndarray, node_columns: np.ndarray, zeros: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`zeros` holds one text's counts, and is cleared again. No loop branches on the data."""
    row_offsets = np.zeros(len(offsets), np.int64)
    columns, counts = np.empty(found.size + 1, np.uint32), np.empty(found.size + 1, np.float32)
    size, one = np.uint64(0), np.uint32(1)
    for text in range(len(offsets) - 1):
        # The unused end of `columns` serves as scratch space for this text's nodes.
        nodes, total = columns[size:], np.uint64(0)
        for level in range(len(found)):
            for node in found[level, offsets[text] : offsets[text + 1]]:
                nodes[total] = node
                total += np.uint64(node >= 0)
        for i in range(total):
            nodes[i] = node_columns[nodes[i]] + 1  # Nodes without a column go to slot 0.
        for slot in nodes[:total]:
            zeros[slot] += 1
        zeros[0] = 0
        for slot in nodes[:total]:
            columns[size], counts[size] = slot - one, zeros[slot]
            size += np.uint64(zeros[slot] > 0)
            zeros[slot] = 0
        row_offsets[text + 1] = size
    return row_offsets, columns[:size], counts[:size]
