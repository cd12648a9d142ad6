"""Finds clusters of short texts: smooth their vectors, run k-means, and fit a discriminant."""

import logging
import warnings
from dataclasses import replace

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import silhouette_score

from gistline.classify.classifier import Classifier
from gistline.features.dense import unit_length
from gistline.models.encoder.base_models import default_models, load_features
from gistline.models.encoder.features import Features
from gistline.models.encoder.model import EncoderClassifier, TransformerClassifier
from gistline.models.topics.choosing import COUNTS
from gistline.models.topics.clusters import Clusters
from gistline.native.threads import in_parallel, thread_count
from gistline.text.corpus import Corpus

logger = logging.getLogger("gistline")

_NEIGHBOURS, _SMOOTHING_ROUNDS = 10, 2
_ROWS_AT_ONCE = 1_000
_STARTS = 3
_COMPONENTS = 96
_SEEDED_NEIGHBOURS = 0.4
"""A text joins a seeded topic if it has a seed word, or if this share of its neighbours do."""
_SHRINKAGE = 0.3
_OUTLIERS, _OF_THE_MEDIAN = 0.02, 0.5
"""At most this share of the training texts fit no topic, and only if they are so far out."""
_TEXTS_FOR_CHOOSING = 2_500
_NEARLY_BEST = 0.97


def encode(
    corpus: Corpus, lang: str, base_model: str | None, classifier: Classifier | None
) -> tuple[Features, np.ndarray]:
    """The features that clusters read, and the centred unit vector of each text.

    Beside a frozen encoder classifier they are its own, so that `predict` encodes a text once.
    """
    is_frozen = not isinstance(classifier, TransformerClassifier)
    if isinstance(classifier, EncoderClassifier) and is_frozen and not base_model:
        encoder = classifier.features.sources[-1].encoder
        features = replace(Features.last_layer(encoder), max_pieces=classifier.features.max_pieces)
    else:
        features = load_features([base_model or default_models(lang)[-1]], lang, corpus.texts)
    logger.info("Encoding %s texts", f"{len(corpus):,}")
    blocks = np.concatenate([features.encode(batch) for batch in corpus.batches])
    features = replace(features, centres=blocks.mean(axis=0))
    return features, features.vectors(blocks)


def fit_clusters(
    features: Features, vectors: np.ndarray, count: int, seeded: list[np.ndarray], seed: int
) -> Clusters:
    """`count` clusters, or fewer if the texts are too alike.

    seeded: For each of the first clusters, the rows that have its seed words.
    """
    neighbours = _neighbours(vectors, min(_NEIGHBOURS, max(len(vectors) // (4 * count), 1)))
    members = _seeded_members(neighbours, seeded)
    free = np.flatnonzero(members < 0)
    if unseeded := min(count - len(seeded), len(free)):
        smooth = _smoothed(vectors, neighbours)[free]
        members[free] = len(seeded) + _k_means(smooth, unseeded, _STARTS, seed)
    vectors = vectors[members >= 0]
    _, members, sizes = np.unique(members[members >= 0], return_inverse=True, return_counts=True)
    means = np.stack([vectors[members == cluster].mean(axis=0) for cluster in range(len(sizes))])
    weights = _discriminant(vectors - means[members], means)
    biases = (np.log(sizes) - (means.T * weights).sum(axis=0) / 2).astype(np.float32)
    centres = unit_length(means)
    cosines = (vectors * centres[members]).sum(axis=1)
    least = min(np.quantile(cosines, _OUTLIERS), _OF_THE_MEDIAN * np.median(cosines))
    return Clusters(features, weights, biases, centres, float(least), np.arange(len(sizes)))


def choose_cluster_count(vectors: np.ndarray, fewest: int, most: int, seed: int) -> int:
    """The fewest clusters whose silhouette is nearly the best."""
    vectors = np.random.default_rng(seed).permutation(vectors)[:_TEXTS_FOR_CHOOSING]
    smooth = _smoothed(vectors, _neighbours(vectors, min(_NEIGHBOURS, len(vectors) // 20 + 1)))
    distances = (1 - vectors @ vectors.T).clip(0)
    np.fill_diagonal(distances, 0)
    scores = {}
    for count in [count for count in COUNTS if fewest <= count <= most] or [fewest]:
        members = _k_means(smooth, count, 1, seed)
        is_split = members.min() < members.max()
        scores[count] = (
            silhouette_score(distances, members, metric="precomputed") if is_split else 0
        )
        logger.info("%3d topics: silhouette %.3f", count, scores[count])
    best = max(scores.values())
    return min(count for count, score in scores.items() if score >= min(best, _NEARLY_BEST * best))


def _neighbours(vectors: np.ndarray, count: int) -> np.ndarray:
    """Texts × `count`: the rows of each text's nearest texts, among which it is itself."""
    blocks = np.array_split(vectors, len(vectors) // _ROWS_AT_ONCE + 1)

    def nearest(cosines: np.ndarray) -> np.ndarray:
        return np.argpartition(cosines, -count)[:, -count:].copy()

    parts = (np.array_split(block @ vectors.T, thread_count()) for block in blocks)
    return np.concatenate([rows for part in parts for rows in in_parallel(nearest, part)])


def _smoothed(vectors: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Each vector as the mean of its neighbours, which draws dense groups of any shape together.

    That leaves little in the weakest principal components, so k-means is spared those.
    """
    for _ in range(_SMOOTHING_ROUNDS):
        vectors = unit_length(np.asarray(sum(vectors[rows] for rows in neighbours.T)))
    return vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -_COMPONENTS:]


def _seeded_members(neighbours: np.ndarray, seeded: list[np.ndarray]) -> np.ndarray:
    """The seeded cluster of each text, or -1."""
    votes = np.zeros((len(neighbours), 1 + len(seeded)))
    for cluster, rows in enumerate(seeded, 1):
        votes[rows, cluster] = 1
        votes[:, cluster] += votes[neighbours, cluster].mean(axis=1)
    votes[:, 0] = _SEEDED_NEIGHBOURS - 1e-9
    members = votes.argmax(axis=1) - 1
    for cluster, rows in enumerate(seeded):  # Each keeps some texts, even where seeds overlap.
        if cluster not in members:
            members[rows[cluster :: len(seeded)]] = cluster
    return members


def _k_means(vectors: np.ndarray, count: int, starts: int, seed: int) -> np.ndarray:
    # The warning is of fewer distinct texts than clusters, which the caller sees for itself.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(count, n_init=starts, random_state=seed % 2**32).fit_predict(vectors)


def _discriminant(residuals: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Dimensions × clusters: Fisher's weights, with the covariance shrunk toward a sphere."""
    covariance = residuals.T.astype(np.float64) @ residuals / len(residuals)
    sphere = max(covariance.diagonal().mean(), 1e-6) * np.eye(len(covariance))
    shrunk = (1 - _SHRINKAGE) * covariance + _SHRINKAGE * sphere
    return np.linalg.solve(shrunk, means.T).astype(np.float32)
