"""Measures of topics: coherence, diversity, stability and perplexity."""

from collections.abc import Callable

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.features.dense import unit_length

TOP_TERMS = 10
_FEWEST_TEXTS, _FEWEST_TEXTS_A_TOPIC = 100, 10
_EPSILON = 1e-12  # gensim's, for pairs that never meet


def too_few_texts(texts: int, topics: int) -> str | None:
    """A caution for the user, if so few texts cannot be expected to give so many real topics."""
    enough = max(_FEWEST_TEXTS, _FEWEST_TEXTS_A_TOPIC * topics)
    if texts >= enough:
        return None
    return (
        f"{texts:,} texts are too few for reliable topics, so these may be chance. "
        f"Give at least {enough:,}, or read the texts themselves."
    )


def top_columns(scores: np.ndarray, count: int = TOP_TERMS) -> np.ndarray:
    """Topics × `count`: the columns of each row's highest scores, the highest first."""
    count = min(count, scores.shape[1])
    top = np.sort(np.argpartition(-scores, count - 1, axis=1)[:, :count], axis=1)
    order = np.argsort(-np.take_along_axis(scores, top, axis=1), axis=1, kind="stable")
    return np.take_along_axis(top, order, axis=1)


def coherence(top: np.ndarray, counts: CsrMatrix) -> np.ndarray:
    """For each topic, the mean NPMI over pairs of its `top` columns, by the texts that hold both.

    It runs from -1 to 1. A pair with a term that no text holds counts as 0: nothing is known.
    """
    columns, places = np.unique(top, return_inverse=True)
    present = counts.take(columns=columns).to_scipy().tocsc()
    present.data[:] = 1
    means = []
    for topic in places.reshape(top.shape):
        held = present[:, topic]
        joint = (held.T @ held).toarray().astype(np.float64) / max(counts.height, 1)
        left, right = np.triu_indices(len(topic), 1)
        chance, both = joint[left, left] * joint[right, right], joint[left, right] + _EPSILON
        known = (chance > 0) & (both < 1)
        npmi = np.log(both[known] / chance[known]) / -np.log(both[known])
        means.append(npmi.sum() / max(len(left), 1))
    return np.array(means)


def diversity(top: np.ndarray) -> float:
    """The share of top terms that are distinct."""
    return len(np.unique(top)) / top.size


def stability(first: np.ndarray, second: np.ndarray) -> float:
    """The mean cosine between the topics × terms of two fits, once matched one to one."""
    from scipy.optimize import linear_sum_assignment

    cosines = unit_length(first) @ unit_length(second).T
    return float(cosines[linear_sum_assignment(cosines, maximize=True)].mean())


def perplexity(
    topic_terms: np.ndarray, infer: Callable[[CsrMatrix], np.ndarray], counts: CsrMatrix
) -> float:
    """By document completion: a random half of a text gives its shares; the rest is scored."""
    seen = np.random.default_rng(0).binomial(counts.values.astype(np.int64), 0.5).astype(np.float32)
    shares, unseen = infer(counts._replace(values=seen)), counts.values - seen
    texts = np.repeat(np.arange(counts.height), np.diff(counts.offsets))
    chances = np.zeros(len(texts))
    for topic, terms in enumerate(topic_terms):
        chances += shares[:, topic][texts] * terms[counts.columns]
    return float(np.exp(-(unseen * np.log(chances)).sum() / max(unseen.sum(), 1)))
