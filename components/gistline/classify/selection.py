"""Which texts are most worth labelling: the varied, and the doubtful."""

import warnings
from collections.abc import Sequence

import numpy as np

_DIMENSIONS = 100
_OPENING = 2_000
"""The characters of a text that tell what it is about."""


def most_varied(vectors: np.ndarray, count: int, covered: np.ndarray, seed: int) -> np.ndarray:
    """The rows at the hearts of the `count` largest k-means clusters that have no `covered` one.

    covered: The vectors of the texts that have a label already.
    """
    from sklearn.cluster import KMeans

    if count >= len(vectors) or not count:
        return np.arange(len(vectors))[:count]
    points = np.concatenate([vectors, covered])
    clusters = KMeans(count + len(covered), n_init=1, max_iter=20, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # Texts may have equal vectors.
        members = clusters.fit_predict(points)
    sizes = np.bincount(members)
    sizes[members[len(vectors) :]] = 0
    members = members[: len(vectors)]
    order = np.argsort(np.linalg.norm(vectors - clusters.cluster_centers_[members], axis=1))
    is_heart = np.zeros(len(vectors), bool)
    is_heart[order[np.unique(members[order], return_index=True)[1]]] = True
    return np.lexsort((-sizes[members], ~is_heart))[:count]


def decision_gaps(scores: np.ndarray, multilabel: bool) -> np.ndarray:
    """How far each text is from another answer. The smallest gaps are the most doubtful."""
    if multilabel:
        return np.minimum(np.abs(2 * scores - 1).min(axis=1), scores.max(axis=1))
    runner_up, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return best - runner_up


def spelling_vectors(texts: Sequence[str], seed: int) -> np.ndarray:
    """Texts × dimensions: latent semantic analysis of character n-grams, for any language."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    vectorizer = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True, dtype=np.float32
    )
    matrix = vectorizer.fit_transform(text[:_OPENING] for text in texts)
    left, strengths, _ = randomized_svd(matrix, _DIMENSIONS, n_iter=2, random_state=seed)
    return normalize(left * strengths)
