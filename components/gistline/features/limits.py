"""Limits on which terms are kept, by how many documents hold them."""

import numpy as np


def within_limits(
    doc_freq: np.ndarray, texts: int, is_enough: np.ndarray, max_share: float
) -> np.ndarray:
    """The terms that are in enough of the texts, and in at most `max_share` of them."""
    return np.flatnonzero(is_enough & (doc_freq <= max_share * texts))


def best(scores: np.ndarray, count: int | None) -> np.ndarray:
    """The ascending places of the `count` highest scores. Ties go to the earlier place."""
    if count is None or count >= len(scores):
        return np.arange(len(scores))
    lowest = np.partition(scores, -count)[-count]
    chosen = scores > lowest
    chosen[np.flatnonzero(scores == lowest)[: count - chosen.sum()]] = True
    return np.flatnonzero(chosen)
