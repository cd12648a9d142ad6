"""Latent Dirichlet allocation by collapsed expectation updates.

A word w in text d belongs to topic k in proportion to

    (n_dk − γ + α_k) (n_wk − γ + β) / (n_k + Vβ)

where the n are expected counts and γ is what this very word adds to them, as in CVB0
(Asuncion et al. 2009). CVB0 stores γ for every word of the corpus. Here it is estimated on
the spot, from the same formula without it, so memory is only the two count matrices.

The formula is symmetric in texts and terms. One kernel therefore updates the texts' counts row
by row, and then the terms' counts on the transposed matrix. No row's update reads another row
of its own side, so the result does not depend on threads or on batching.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.native.compiling import kernel, prefetch, subroutine
from gistline.native.lanes import LANES, blank, larger, load, padded, store, total
from gistline.native.threads import in_parallel, shared_threads, thread_count

# Taking out a little more than γ keeps short texts from locking into the topic
# that they start in. More than this trades agreement with labels for coherence.
_TEXT_DISCOUNT = 1.15
_SETTLED = 0.001
"""Fitting stops when a pass moves less than this share of the words, times √topics."""
_INFERENCE_STEPS = 6
"""More steps sharpen the shares a little, and predict held-out words no better."""
_TEXTS_FOR_THE_PRIOR = 2_000
_WORK_FOR_A_THREAD = 1_000_000
_WORDS_AT_ONCE, _LOOKAHEAD = 32, np.uint64(16)
_ROW_PRIOR, _COLUMN_PRIOR, _INVERSE_TOTALS = range(3)


class Lda:
    """Topics as counts of terms, with the priors on texts (`alpha`) and on terms (`beta`)."""

    def __init__(self, term_counts: np.ndarray, alpha: float | np.ndarray, beta: float) -> None:
        """`alpha` is one number, or one for each topic."""
        self.topics, self.beta = term_counts.shape[1], beta
        self.alpha = np.full(self.topics, alpha, np.float64)
        self._term_counts = padded(term_counts)
        self._constants = self._make_constants()

    @property
    def term_counts(self) -> np.ndarray:
        """Terms × topics: how often each term is expected in each topic."""
        return self._term_counts[:, : self.topics]

    def topic_terms(self) -> np.ndarray:
        """Topics × terms, each row summing to one."""
        smoothed = self.term_counts.T.astype(np.float64) + self.beta
        return smoothed / smoothed.sum(axis=1, keepdims=True)

    def fit(
        self,
        counts: CsrMatrix,
        max_passes: int,
        constrain: Callable[[np.ndarray], None] | None = None,
        learn_alpha: bool = False,
    ) -> None:
        """Improve the topics until they settle. `constrain` may edit the counts after each pass.

        learn_alpha: Share the sum of `alpha` among the topics by how widely each is used.
        """
        by_term, text_counts = counts.transposed(), self._blank_texts(counts)
        before = self._term_counts.copy()
        with shared_threads():
            for _ in range(max_passes):
                _update(
                    _Side(
                        counts, text_counts, self._term_counts, self._constants, _TEXT_DISCOUNT, 1
                    )
                )
                self._update_terms(by_term, self._term_counts, text_counts)
                if constrain:
                    constrain(self.term_counts)
                if learn_alpha:
                    self._learn_alpha(text_counts)
                self._constants = self._make_constants()
                if self._has_settled(before):
                    break

    def is_near(self, other: "Lda") -> bool:
        """Whether a pass that led from one to the other moved too few words to go on."""
        return self._has_settled(other._term_counts.copy())

    def infer(self, counts: CsrMatrix) -> np.ndarray:
        """Texts × topics: the share of each text that each topic makes up."""
        return _to_shares(self._infer(counts), self._share_prior)

    def take(self, topics: np.ndarray) -> "Lda":
        """These topics, in this order."""
        return Lda(self.term_counts[:, topics], self.alpha[topics], self.beta)

    def expected_counts(self, counts: CsrMatrix) -> np.ndarray:
        """One part of a corpus's terms × topics. Summed over the parts, they are the next model."""
        term_counts = padded(self.term_counts)
        self._update_terms(counts.transposed(), term_counts, self._infer(counts))
        return term_counts[:, : self.topics]

    def _infer(self, counts: CsrMatrix) -> np.ndarray:
        text_counts = self._blank_texts(counts)
        side = _Side(counts, text_counts, self._term_counts, self._constants, _TEXT_DISCOUNT, 0)
        _update(side, _INFERENCE_STEPS)
        return text_counts

    def _update_terms(self, by_term: CsrMatrix, term_counts: np.ndarray, texts: np.ndarray) -> None:
        constants = self._constants[[_COLUMN_PRIOR, _ROW_PRIOR, _INVERSE_TOTALS]]
        _update(_Side(by_term, term_counts, texts, constants, 1, _TEXT_DISCOUNT))

    def _learn_alpha(self, text_counts: np.ndarray) -> None:
        """A text counts once for a topic that has a word or more of it, and else in part.

        The square root keeps small topics alive. Without it they lose coherence.
        """
        sample = text_counts[:: len(text_counts) // _TEXTS_FOR_THE_PRIOR + 1]
        users = np.sqrt(np.einsum("dk->k", np.minimum(sample, 1))[: self.topics] + 1.0, dtype=float)
        self.alpha = self.alpha.sum() * users / users.sum()

    def _has_settled(self, before: np.ndarray) -> bool:
        """`before` becomes a copy of the counts, ready for the next pass."""
        moved = _catch_up(before.ravel(), self._term_counts.ravel()) / 2
        return bool(moved <= _SETTLED * self.topics**0.5 * self._totals.sum())

    def _blank_texts(self, counts: CsrMatrix) -> np.ndarray:
        return np.zeros((counts.height, self._term_counts.shape[1]), np.float32)

    def _make_constants(self) -> np.ndarray:
        # At most two words' worth of prior, or with many topics it would drown a short text.
        self._share_prior = self.alpha * min(1, 2 / self.alpha.sum())
        self._totals = np.einsum("tk->k", self._term_counts)[: self.topics]
        totals = self._totals + len(self._term_counts) * self.beta
        return padded(np.stack(np.broadcast_arrays(self.alpha, self.beta, 1 / totals)))


@kernel
def _catch_up(before: np.ndarray, after: np.ndarray) -> float:
    """Copy `after` to `before`, and sum how far they were apart."""
    distance = 0.0
    for i in range(len(after)):
        distance += abs(after[i] - before[i])
        before[i] = after[i]
    return distance


class _Side(NamedTuple):
    """One half of a pass: the update of the texts' counts, or of the terms'."""

    counts: CsrMatrix
    updated: np.ndarray
    """The topic counts of the rows of `counts`, which get updated."""
    other: np.ndarray
    """The topic counts of its columns."""
    constants: np.ndarray
    row_discount: float
    column_discount: float


def _update(side: _Side, steps: int = 1) -> None:
    offsets = side.counts.offsets
    discounts = np.float32(side.row_discount), np.float32(side.column_discount)

    def run(rows: tuple[int, int]) -> None:
        scratch = blank(2 * _WORDS_AT_ONCE + 1, side.updated.shape[1])
        _update_rows(*side.counts[:3], *side[1:4], *discounts, *rows, steps, scratch)

    parts = int(offsets[-1]) * side.updated.shape[1] * steps // _WORK_FOR_A_THREAD
    if parts < 2:
        run((0, len(side.updated)))
        return
    parts = min(parts, 4 * thread_count())
    inner = offsets.searchsorted(np.arange(1, parts) * offsets[-1] // parts).tolist()
    in_parallel(run, pairwise([0, *inner, len(side.updated)]))


@kernel
def _to_shares(text_counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
    topics = len(prior)
    shares = np.empty((len(text_counts), topics), np.float32)
    for text in range(len(shares)):
        words = 0.0
        for topic in range(topics):
            words += text_counts[text, topic] + prior[topic]
        for topic in range(topics):
            shares[text, topic] = (text_counts[text, topic] + prior[topic]) / words
    return shares


@kernel
def _update_rows(
    offsets: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    updated: np.ndarray,
    other: np.ndarray,
    constants: np.ndarray,
    row_discount: np.float32,
    column_discount: np.float32,
    first: int,
    end: int,
    steps: int,
    scratch: np.ndarray,
) -> None:
    """A row's words are taken a few at a time, so that the processor overlaps their sums."""
    width, flat = updated.shape[1], other.reshape(-1)
    weights, masses, sums = scratch[:_WORDS_AT_ONCE], scratch[_WORDS_AT_ONCE:-1], scratch[-1:]
    scales = np.empty(_WORDS_AT_ONCE, np.float32)
    zero, last_entry = load(sums, 0, 0), np.uint64(len(columns) - 1)
    for row in range(first, end):
        for _ in range(steps):
            for entry in range(offsets[row], offsets[row + 1], _WORDS_AT_ONCE):
                at, count = np.uint64(entry), min(offsets[row + 1] - entry, _WORDS_AT_ONCE)
                words = range(np.uint64(count))
                # First γ, up to a scale for each word.
                for k in range(0, width, LANES):
                    mine, _, _, prior = _row_at(updated, row, constants, k)
                    for i in words:
                        prefetch(flat, columns[min(at + i + _LOOKAHEAD, last_entry)] * width + k)
                        gamma = mine * (load(other, columns[at + i], k) + prior)
                        store(masses, i, 0, load(masses, i, 0) + gamma if k else gamma)
                for i in words:
                    scales[i] = np.float32(1) / total(load(masses, i, 0))
                # Then the formula with γ taken out, which may leave no less than the priors.
                for k in range(0, width, LANES):
                    mine, least, inverse, prior = _row_at(updated, row, constants, k)
                    for i in words:
                        theirs = load(other, columns[at + i], k) + prior
                        gamma = mine * theirs * scales[i]
                        weight = larger(mine - gamma * (inverse * row_discount), least)
                        weight = weight * larger(theirs - gamma * column_discount, prior)
                        store(weights, i, k, weight)
                        store(masses, i, 0, load(masses, i, 0) + weight if k else weight)
                for i in words:
                    scales[i] = counts[at + i] / total(load(masses, i, 0))
                for k in range(0, width, LANES):
                    expected = load(sums, 0, k)
                    for i in words:
                        expected = expected + load(weights, i, k) * scales[i]
                    store(sums, 0, k, expected)
            for k in range(0, width, LANES):
                store(updated, row, k, load(sums, 0, k))
                store(sums, 0, k, zero)


@subroutine
def _row_at(updated: np.ndarray, row: int, constants: np.ndarray, k: int) -> tuple[Any, ...]:
    """(n + prior) / total for the row, and with n = 0; 1 / total; and the columns' prior."""
    prior, inverse = load(constants, _ROW_PRIOR, k), load(constants, _INVERSE_TOTALS, k)
    mine = (load(updated, row, k) + prior) * inverse
    return mine, prior * inverse, inverse, load(constants, _COLUMN_PRIOR, k)
