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
from gistline.native.lanes import LANES, larger, load, padded, store, total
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
        with shared_threads():
            for _ in range(max_passes):
                before = self._term_counts.copy()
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
                if has_settled(before[:, : self.topics], self.term_counts):
                    break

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
        sample = text_counts[:: len(text_counts) // _TEXTS_FOR_THE_PRIOR + 1, : self.topics]
        users = np.sqrt(np.minimum(sample, 1).sum(axis=0, dtype=np.float64) + 1)
        self.alpha = self.alpha.sum() * users / users.sum()

    def _blank_texts(self, counts: CsrMatrix) -> np.ndarray:
        return np.zeros((counts.height, self._term_counts.shape[1]), np.float32)

    def _make_constants(self) -> np.ndarray:
        # At most two words' worth of prior, or with many topics it would drown a short text.
        self._share_prior = self.alpha * min(1, 2 / self.alpha.sum())
        totals = self._term_counts.sum(axis=0)[: self.topics] + len(self._term_counts) * self.beta
        return padded(np.stack(np.broadcast_arrays(self.alpha, self.beta, 1 / totals)))


def has_settled(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether a pass that led from one terms × topics to the other moved too few words to go on."""
    moved = np.abs(after - before).sum() / 2
    return bool(moved <= _SETTLED * after.shape[1] ** 0.5 * after.sum())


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
        _update_rows(*side.counts[:3], *side[1:4], *discounts, *rows, steps)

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


@subroutine
def _weight(mine: Any, theirs: Any, constants: np.ndarray, k: int) -> Any:
    smoothed = (mine + load(constants, _ROW_PRIOR, k)) * load(constants, _INVERSE_TOTALS, k)
    return smoothed * (theirs + load(constants, _COLUMN_PRIOR, k))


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
) -> None:
    width = updated.shape[1]
    weights, sums = np.empty((1, width), np.float32), np.zeros((1, width), np.float32)
    zero, last_entry = load(sums, 0, 0), np.uint64(len(columns) - 1)
    for row in range(first, end):
        for _ in range(steps):
            for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                prefetch(other, columns[min(i + np.uint64(8), last_entry)])
                mass = zero
                for k in range(0, width, LANES):
                    weight = _weight(
                        load(updated, row, k), load(other, columns[i], k), constants, k
                    )
                    store(weights, 0, k, weight)
                    mass = mass + weight
                scale = np.float32(1) / total(mass)
                row_part, column_part = scale * row_discount, scale * column_discount
                mass = zero
                for k in range(0, width, LANES):
                    estimate = load(weights, 0, k)
                    mine = larger(load(updated, row, k) - estimate * row_part, zero)
                    theirs = larger(load(other, columns[i], k) - estimate * column_part, zero)
                    weight = _weight(mine, theirs, constants, k)
                    store(weights, 0, k, weight)
                    mass = mass + weight
                share = counts[i] / total(mass)
                for k in range(0, width, LANES):
                    store(sums, 0, k, load(sums, 0, k) + load(weights, 0, k) * share)
            for k in range(0, width, LANES):
                store(updated, row, k, load(sums, 0, k))
                store(sums, 0, k, zero)
