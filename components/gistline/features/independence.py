"""Finds the entries of a count matrix that are no new evidence for their term.

`min_docs` keeps rare words, such as names, out of a model. So a term counts once for a text and its
copies. It also counts once for a signature: the texts that give the same e-mail address or long
number, if most of them have the term.
"""

import numpy as np

from gistline.features.counter import TermCounter
from gistline.features.csr import CsrMatrix
from gistline.features.ngrams import ROOT
from gistline.native.compiling import kernel
from gistline.text.corpus import Corpus
from gistline.text.placeholders import PLACEHOLDERS

_SIGNATURE_SHARE = 0.75


def repeated_entries(counts: CsrMatrix, corpus: Corpus) -> CsrMatrix:
    """The entries of `counts` that only repeat another text's. Its rows are those of `corpus`."""
    is_repeat = np.zeros(len(counts.columns), bool)
    for sets, share in ((corpus.copy_sets, 0.0), (corpus.contact_sets, _SIGNATURE_SHARE)):
        _mark_repeats(counts.offsets, counts.columns, counts.width, *sets, share, is_repeat)
    places = np.flatnonzero(is_repeat)
    offsets = places.searchsorted(counts.offsets)
    return CsrMatrix(offsets, counts.columns[places], counts.values[places], counts.width)


class Independence:
    """Counts the texts that have each term of a counter, with repeats counted once."""

    def __init__(self, counter: TermCounter, counts: CsrMatrix, corpus: Corpus) -> None:
        self._counter = counter
        # Another library's token rule comes with that library's way of counting.
        is_textbook = counter.vocabulary.view.is_textbook
        self._repeats = None if is_textbook else repeated_entries(counts, corpus)

    def enough(
        self, doc_freq: np.ndarray, min_docs: int, rows: np.ndarray | None = None
    ) -> np.ndarray:
        """For each column, whether `min_docs` of `rows` have its term, and each of its words.

        doc_freq: How many of `rows` have each column, repeats included.
        """
        is_enough = doc_freq >= min_docs
        if self._repeats is None or not len(self._repeats.columns) or min_docs == 1:
            return is_enough
        ngrams, nodes = self._counter.ngrams, self._counter.nodes
        # By node. The last place, which ROOT reads, also takes the count of unknown words.
        is_repeat = np.zeros(len(ngrams) + 1, bool)
        is_repeat[nodes] = is_enough & (doc_freq - self._repeats.doc_freq(rows) < min_docs)
        ids = self._counter.vocabulary.ids
        is_repeat[[ROOT, *(ids[term] for term in PLACEHOLDERS if term in ids)]] = False
        for _ in range(ngrams.lengths.max(initial=1) - 1):
            is_repeat[:-1] |= is_repeat[ngrams.parents] | is_repeat[ngrams.words]
        return is_enough & ~is_repeat[nodes]


@kernel
def _mark_repeats(
    offsets: np.ndarray,
    columns: np.ndarray,
    width: int,
    rows: np.ndarray,
    bounds: np.ndarray,
    share: float,
    is_repeat: np.ndarray,
) -> None:
    """In each set of rows, mark all but one entry of each column that `share` of them have."""
    doc_freq, has_entry = np.zeros(width, np.int32), np.zeros(width, np.bool_)
    for number in range(len(bounds) - 1):
        members = rows[bounds[number] : bounds[number + 1]]
        for row in members:
            for i in range(offsets[row], offsets[row + 1]):
                doc_freq[columns[i]] += 1
        for row in members:
            for i in range(offsets[row], offsets[row + 1]):
                if not is_repeat[i] and doc_freq[columns[i]] >= share * len(members):
                    is_repeat[i], has_entry[columns[i]] = has_entry[columns[i]], True
        for row in members:
            for i in range(offsets[row], offsets[row + 1]):
                doc_freq[columns[i]], has_entry[columns[i]] = 0, False
