"""Scores word pairs by how much more often they stand together than chance would have it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np


def chi_square(
    both: np.ndarray, left: np.ndarray, right: np.ndarray | float, total: float
) -> np.ndarray:
    """Pearson's statistic for 2 × 2 tables, from the joint count and the two marginal counts."""
    spread = left * (total - left) * right * (total - right)
    return total * ((both * total - left * right) ** 2 / np.where(spread > 0, spread, np.inf))


def in_best_bigrams(words: Sequence[str], best: int) -> np.ndarray:
    """For each word of one text, whether it ends one of that text's `best` bigrams.

    Ties, which are many among pairs seen once, go by spelling, as in NLTK.
    """
    word_counts, pair_counts = Counter(words), Counter(pairwise(words))
    pairs = sorted(pair_counts)
    table = [(pair_counts[pair], word_counts[pair[0]], word_counts[pair[1]]) for pair in pairs]
    both, left, right = np.array(table, float).reshape(-1, 3).T
    ranked = np.argsort(-chi_square(both, left, right, len(words)), kind="stable")
    chosen = {pairs[place] for place in ranked[:best]}
    return np.array([False, *(pair in chosen for pair in pairwise(words))])[: len(words)]
