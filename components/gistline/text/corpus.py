"""Many texts, cut into batches that threads can share out."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from gistline.data.copies import copy_groups
from gistline.native.threads import in_parallel
from gistline.text.batch import Batch
from gistline.text.characters import code_points
from gistline.text.contacts import EMAIL, NUMBER, find_contacts

SAMPLE_CHARACTERS = 60_000_000
"""Terms and settings are chosen on at most about this much text, which bounds memory."""
# A batch of this size keeps its arrays in the processor's cache.
_BATCH_CHARACTERS = 300_000
_BATCH_TEXTS = 2_000
_BATCH_SCORES = 400_000
# A signature has a few contact details. Reading no more of a text keeps the work linear.
_SIGNATURE_CONTACTS = 3
# A text this frequent and this short, such as "very good", is a stock answer that many people gave.
_STOCK_TIMES, _STOCK_BYTES = 5, 30


class RowSets(NamedTuple):
    """Sets of two rows or more. Set `i` is `rows[bounds[i]:bounds[i + 1]]`."""

    rows: np.ndarray
    bounds: np.ndarray

    @staticmethod
    def of(rows: np.ndarray, numbers: np.ndarray) -> "RowSets":
        """From the number of the set that each of `rows` is in."""
        sizes = np.bincount(numbers)
        shared = np.flatnonzero(sizes[numbers] > 1)
        order = shared[np.argsort(numbers[shared], kind="stable")]
        return RowSets(rows[order], np.append(0, np.cumsum(sizes[sizes > 1])))


class Corpus:
    def __init__(
        self,
        texts: Sequence[str],
        items: Sequence[Any] | None = None,
        make_batch: Callable[[Sequence[Any], bool], Batch] = Batch,
    ) -> None:
        """Batches are made of `items`, such as a Doc for each text; by default of the texts."""
        self.texts = texts
        self._items = texts if items is None else items
        self._make_batch = make_batch
        self.characters = sum(map(len, texts))

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def batches(self) -> list[Batch]:
        """For a job that reads the corpus several times. They keep their tokens, if those fit."""
        remember = self.characters <= 2 * SAMPLE_CHARACTERS
        batches = self.cut(remember)
        for batch in batches:
            batch.is_compact = remember and len(batches) > 1
        return batches

    @cached_property
    def copy_groups(self) -> np.ndarray:
        """A number for each text, shared by its repeats and lightly edited copies."""
        return copy_groups(self.texts)

    @cached_property
    def copy_sets(self) -> RowSets:
        """The texts that are repeats or lightly edited copies of each other, but stock answers."""
        groups = self.copy_groups
        frequent = np.flatnonzero(np.bincount(groups)[groups] >= _STOCK_TIMES).tolist()
        stock = [
            row for row in frequent if len(self.texts[row].encode(errors="replace")) <= _STOCK_BYTES
        ]
        rows = np.delete(np.arange(len(self)), stock)
        return RowSets.of(rows, groups[rows])

    @cached_property
    def contact_sets(self) -> RowSets:
        """The texts that give the same e-mail address or long number."""
        parts = in_parallel(self._last_contacts, batch_rows(self.texts))
        numbers: dict[str, int] = {}
        pairs = [(row, numbers.setdefault(key, len(numbers))) for row, key in chain(*parts)]
        return RowSets.of(*np.array(pairs, np.int64).reshape(-1, 2).T)

    def _last_contacts(self, rows: slice) -> list[tuple[int, str]]:
        """The last few addresses and the last few long numbers of each text, with its row."""
        texts = self.texts[rows]
        joined, ends = "\n".join(texts), np.cumsum([len(text) + 1 for text in texts])
        contacts = find_contacts(code_points(joined))
        contacts = contacts[np.isin(contacts[:, 2], (EMAIL, NUMBER))]
        places = (rows.start + ends.searchsorted(contacts[:, 0], "right")).tolist()
        taken: Counter[tuple[int, int]] = Counter()
        found = []
        for row, (start, end, kind) in zip(places[::-1], contacts[::-1].tolist(), strict=True):
            taken[row, kind] += 1
            if taken[row, kind] <= _SIGNATURE_CONTACTS:
                found.append((row, joined[start:end].lower()))
        return sorted(set(found))

    def cut(self, remember: bool) -> list[Batch]:
        return [self._make_batch(self._items[rows], remember) for rows in batch_rows(self.texts)]

    def take(self, rows: np.ndarray) -> "Corpus":
        """The texts at the ascending, distinct `rows`."""
        if len(rows) == len(self):
            return self
        texts, items = ([part[row] for row in rows.tolist()] for part in (self.texts, self._items))
        return Corpus(texts, items, self._make_batch)

    def sample_rows(self, seed: int, strata: np.ndarray | None = None) -> np.ndarray:
        """All rows or, in a large corpus, a random share of each stratum."""
        if strata is None or self.characters <= SAMPLE_CHARACTERS:
            return random_rows(len(self), self.characters, SAMPLE_CHARACTERS, seed)
        order = np.random.default_rng(seed).permutation(len(self))
        order = order[np.argsort(strata[order], kind="stable")]
        places = np.arange(0, len(self), self.characters / SAMPLE_CHARACTERS).astype(int)
        return np.sort(order[places])


def batch_rows(texts: Sequence[str], scores_a_text: int = 0) -> list[slice]:
    """Cut `texts` into runs of about equal work. There is always one, if only an empty one."""
    a_text = _BATCH_CHARACTERS * max(1 / _BATCH_TEXTS, scores_a_text / _BATCH_SCORES)
    if len(texts) < 100 and sum(map(len, texts)) + len(texts) * a_text < _BATCH_CHARACTERS:
        return [slice(0, len(texts))]  # This spares a small request the arrays below.
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    work = np.cumsum(lengths + round(a_text)) // _BATCH_CHARACTERS
    bounds = pairwise([0, *(np.flatnonzero(np.diff(work)) + 1).tolist(), len(texts)])
    return [slice(start, end) for start, end in bounds]


def random_rows(count: int, characters: int, most_characters: int, seed: int) -> np.ndarray:
    """All rows or, of a large corpus, a sample that takes no memory for the rows left out."""
    if characters <= most_characters:
        return np.arange(count)
    # A little under the bound, so that chance seldom makes the sample a large corpus itself.
    size = max(int(0.97 * count * most_characters / characters), 1)
    return np.sort(np.random.default_rng(seed).choice(count, size, replace=False))
