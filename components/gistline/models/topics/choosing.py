"""Chooses the number of topics by trying several."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.models.topics import quality
from gistline.models.topics.lda import Lda

logger = logging.getLogger("gistline")

COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50)
_MOST_TEXTS = 12_000
_CLEAR_GAIN = 0.004
_NEARLY_BEST = 0.95


class Attempt(NamedTuple):
    """How well one number of topics did."""

    topics: int
    coherence: float
    diversity: float
    stability: float
    perplexity: float

    @property
    def merit(self) -> float:
        """How well the topics read."""
        return max(self.coherence, 0) * self.diversity * self.stability


def choose_count(
    counts: CsrMatrix, fit: Callable[[CsrMatrix, int, int], Lda], fewest: int, most: int, seed: int
) -> tuple[int, list[Attempt]]:
    """The number from `fewest` to `most`, and every attempt. `fit` takes counts, topics, seed."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(np.diff(counts.offsets)))
    order = order[:_MOST_TEXTS]
    held_out, rest = (counts.take(np.sort(rows)) for rows in np.split(order, [len(order) // 5]))

    def attempt(topics: int) -> Attempt:
        fits = [fit(rest, topics, seed + step) for step in range(2)]
        terms = [lda.topic_terms() for lda in fits]
        tops = [quality.top_columns(topic_terms) for topic_terms in terms]
        result = Attempt(
            topics,
            float(np.mean([quality.coherence(top, rest) for top in tops])),
            float(np.mean([quality.diversity(top) for top in tops])),
            quality.stability(*terms),
            min(quality.perplexity(lda.topic_terms(), lda.infer, held_out) for lda in fits),
        )
        logger.info(
            "%3d topics: coherence %.3f, diversity %.2f, stability %.2f, perplexity %.0f", *result
        )
        return result

    tried = {count: attempt(count) for count in COUNTS if fewest <= count <= most}
    tried = tried or {fewest: attempt(fewest)}
    # The list has gaps, so look at the best number's neighbours until they are no better.
    while True:
        attempts = sorted(tried.values())
        chosen = _best(attempts)
        untried = {max(chosen - 1, min(tried)), min(chosen + 1, most)} - tried.keys()
        if not untried:
            return chosen, attempts
        tried |= {count: attempt(count) for count in sorted(untried)}


def _best(attempts: list[Attempt]) -> int:
    """The most topics that predict held-out words better than fewer do, and read nearly best."""
    useful = attempts[:1]
    for attempt in attempts[1:]:
        if attempt.perplexity < useful[-1].perplexity * (1 - _CLEAR_GAIN):
            useful.append(attempt)
    top_merit = max(attempt.merit for attempt in useful)
    return max(attempt.topics for attempt in useful if attempt.merit >= _NEARLY_BEST * top_merit)
