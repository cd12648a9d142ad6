"""Decides which topic a text belongs to, if any."""

from typing import NamedTuple

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.models.topics.lda import Lda
from gistline.models.topics.naming import relevance
from gistline.native.compiling import kernel
from gistline.text.vocabulary import DROPPED, TermIds

NO_TOPIC = -1
_SHORT_TEXT = 8
"""In words that are not stop words."""


class Membership(NamedTuple):
    """A text belongs to its largest topic only if it has some of that topic's key terms."""

    coverage: float = 2 / 3
    """The key terms are the topic's most relevant ones, up to this share of its words."""
    keys_in_long_texts: int = 2
    """How many uses of key terms a text needs, unless it is short. A short one needs one."""

    def key_terms(self, lda: Lda) -> np.ndarray:
        """Terms × topics: whether the term is a key term of the topic."""
        order = np.argsort(-relevance(lda), axis=1, kind="stable")
        counts = np.take_along_axis(lda.term_counts.T.astype(np.float64), order, axis=1)
        totals = np.cumsum(counts, axis=1)
        is_key = np.empty(order.shape, bool)
        np.put_along_axis(is_key, order, totals - counts <= self.coverage * totals[:, -1:], axis=1)
        return np.ascontiguousarray(is_key.T)

    def leading(
        self, shares: np.ndarray, counts: CsrMatrix, stream: TermIds, key_terms: np.ndarray
    ) -> np.ndarray:
        """Each text's topic, or `NO_TOPIC`."""
        return _leading(shares, *counts[:3], *stream, key_terms, self.keys_in_long_texts)


ANY_KNOWN_WORD = Membership(1.0, 1)
"""The rule of format 1: every text with a known word has a topic."""


@kernel
def _leading(
    shares: np.ndarray,
    offsets: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    ids: np.ndarray,
    id_offsets: np.ndarray,
    key_terms: np.ndarray,
    keys_in_long_texts: int,
) -> np.ndarray:
    leading = np.empty(len(shares), np.int64)
    for text in range(len(shares)):
        best, keys, words = 0, 0.0, 0
        for topic in range(shares.shape[1]):
            best = topic if shares[text, topic] > shares[text, best] else best
        for i in range(offsets[text], offsets[text + 1]):
            keys += counts[i] * key_terms[columns[i], best]
        if 0 < keys < keys_in_long_texts:
            for number in ids[id_offsets[text] : id_offsets[text + 1]]:
                words += number != DROPPED
        leading[text] = best if keys > 0 and words <= _SHORT_TEXT else NO_TOPIC
    return leading
