"""A first guess at the topics, from clusters of similar texts.

From here LDA settles in far fewer passes than from a random start, and at better topics.
"""

from operator import methodcaller

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.features.products import Multiplier
from gistline.features.weighting import Weighting, idf
from gistline.models.topics.seeds import texts_with
from gistline.native.threads import in_parallel

_FINE_ROUNDS, _FINAL_ROUNDS = 8, 3
_MOST_SPARE_CLUSTERS = 90
_SMOOTHING = 0.3
_PART_WORK = 8_000_000


def first_guess(counts: CsrMatrix, topics: int, seeds: list[np.ndarray], seed: int) -> np.ndarray:
    """Terms × topics. The first topics start from the texts that hold the columns in `seeds`."""
    scales = idf("smooth", counts.doc_freq(), counts.height) - 1
    vectors = Weighting("log", scales.astype(np.float32), True).apply(counts)
    # Several times too many clusters, merged again, rarely miss a subject or count one twice.
    fine = min(4 * topics, topics + _MOST_SPARE_CLUSTERS)
    clusters = np.random.default_rng(seed).permutation(counts.height) % fine
    clusters = _k_means(vectors, clusters, fine, _FINE_ROUNDS)
    clusters = _merge(_sums(vectors, clusters, fine), topics)[clusters]
    guess = _sums(counts, _k_means(vectors, clusters, topics, _FINAL_ROUNDS), topics)
    totals = guess.sum(axis=0)
    guess = _with_seeded_first(guess, counts, seeds) + _SMOOTHING * totals / topics
    return (guess * totals / np.maximum(guess.sum(axis=0), 1e-9)).T


def _sums(matrix: CsrMatrix, clusters: np.ndarray, count: int) -> np.ndarray:
    """Clusters × terms."""
    offsets = np.append(0, np.cumsum(np.bincount(clusters, minlength=count)))
    members = np.argsort(clusters, kind="stable").astype(np.uint32)
    membership = CsrMatrix(offsets, members, np.ones(len(members), np.float32), matrix.height)
    return Multiplier(matrix).times(membership, np.zeros(matrix.width, np.float32))


def _k_means(vectors: CsrMatrix, clusters: np.ndarray, count: int, rounds: int) -> np.ndarray:
    """Spherical k-means: each text goes to the centre at the smallest angle."""
    parts = np.array_split(np.arange(vectors.height), 1 + len(vectors.values) * count // _PART_WORK)
    matrices = [vectors.take(rows).to_scipy() for rows in parts]
    for _ in range(rounds):
        centres = _sums(vectors, clusters, count)
        lengths = np.sqrt(np.einsum("ct,ct->c", centres, centres)) + np.float32(1e-9)
        products = in_parallel(methodcaller("dot", np.ascontiguousarray(centres.T)), matrices)
        clusters = (np.concatenate(products) / lengths).argmax(axis=1)
    return clusters


def _merge(sums: np.ndarray, count: int) -> np.ndarray:
    """Join clusters until `count` are left, losing least of Σ‖sum‖. Gives the new numbers."""
    # Rounding hides the last digits, which differ with the number of BLAS threads.
    products = (sums.astype(np.float64) @ sums.T).round(4)
    owners, alive = np.arange(len(products)), np.ones(len(products), bool)
    for _ in range(len(products) - count):
        squares = products.diagonal()
        joined = np.sqrt(np.maximum(squares[:, None] + squares + 2 * products, 0))
        losses = np.sqrt(squares)[:, None] + np.sqrt(squares) - joined
        losses[~np.triu(np.outer(alive, alive), 1)] = np.inf
        kept, absorbed = np.unravel_index(losses.argmin(), losses.shape)
        products[kept] += products[absorbed]
        products[:, kept] += products[:, absorbed]
        owners[owners == absorbed], alive[absorbed] = kept, False
    return np.unique(owners, return_inverse=True)[1]


def _with_seeded_first(guess: np.ndarray, counts: CsrMatrix, seeds: list[np.ndarray]) -> np.ndarray:
    """Each seeded topic takes the place of the cluster that has most of its seed words."""
    seeded = []
    for columns in seeds:
        guess = np.delete(guess, guess[:, columns].sum(axis=1).argmax(), axis=0)
        texts = texts_with(counts, columns)
        seeded.append(counts.take(texts).column_sums())
    return np.vstack([*seeded, guess])
