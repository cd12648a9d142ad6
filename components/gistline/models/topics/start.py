"""A first guess at the topics, from clusters of similar texts.

From here LDA settles in far fewer passes than from a random start, and at better topics.
"""

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.features.products import dense_product
from gistline.features.weighting import Weighting, idf
from gistline.models.topics.seeds import texts_with
from gistline.native.compiling import kernel
from gistline.native.lanes import blank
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
    clusters = _merge(_products_of_sums(vectors, clusters, fine), topics)[clusters]
    guess = _sums(counts, _k_means(vectors, clusters, topics, _FINAL_ROUNDS), topics).T[:topics]
    totals = guess.sum(axis=0)
    guess = _with_seeded_first(guess, counts, seeds) + _SMOOTHING * totals / topics
    return (guess * totals / np.maximum(guess.sum(axis=0), 1e-9)).T


def _sums(matrix: CsrMatrix, clusters: np.ndarray, count: int) -> np.ndarray:
    """Terms × clusters, padded as by `blank`."""
    sums = blank(matrix.width, count)
    _add_rows(*matrix[:3], clusters, sums)
    return sums


def _k_means(vectors: CsrMatrix, clusters: np.ndarray, count: int, rounds: int) -> np.ndarray:
    """Spherical k-means: each text goes to the centre at the smallest angle."""
    for _ in range(rounds):
        sums = _sums(vectors, clusters, count)
        cosines = _products(vectors, sums)
        cosines /= np.sqrt(np.einsum("tc,tc->c", sums, sums)) + np.float32(1e-9)
        clusters = cosines.argmax(axis=1)  # No cosine is negative, so the padding never wins.
    return clusters


def _products(vectors: CsrMatrix, sums: np.ndarray) -> np.ndarray:
    """Texts × clusters."""

    def part(rows: np.ndarray) -> np.ndarray:
        own = vectors._replace(offsets=vectors.offsets[rows[0] : rows[-1] + 2])
        return dense_product(own, sums, blank(1, sums.shape[1]))

    parts = min(1 + len(vectors.values) * sums.shape[1] // _PART_WORK, vectors.height)
    return np.concatenate(in_parallel(part, np.array_split(np.arange(vectors.height), parts)))


def _products_of_sums(vectors: CsrMatrix, clusters: np.ndarray, count: int) -> np.ndarray:
    """Clusters × clusters: the dot products of the sums of their texts."""
    by_text = _products(vectors, _sums(vectors, clusters, count))[:, :count]
    return np.stack([by_text[clusters == own].sum(axis=0, dtype=float) for own in range(count)])


@kernel
def _add_rows(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    clusters: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each row to its cluster's column of `sums`, which is terms × clusters."""
    for row in range(len(clusters)):
        cluster = np.uint64(clusters[row])
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            sums[columns[i], cluster] += values[i]


def _merge(products: np.ndarray, count: int) -> np.ndarray:
    """Join clusters until `count` are left, losing least of Σ‖sum‖. Gives the new numbers."""
    owners = np.arange(len(products))

    def losses_with(cluster: int) -> np.ndarray:
        squares = products.diagonal()
        joined = np.sqrt(squares[cluster] + squares + 2 * products[cluster])
        is_other = (owners == np.arange(len(owners))) & (owners != cluster)
        return np.where(is_other, np.sqrt(squares[cluster]) + np.sqrt(squares) - joined, np.inf)

    losses = np.stack([losses_with(cluster) for cluster in range(len(products))])
    for _ in range(len(products) - count):
        kept, absorbed = sorted(divmod(int(losses.argmin()), len(losses)))
        products[kept] += products[absorbed]
        products[:, kept] += products[:, absorbed]
        owners[owners == absorbed] = kept
        losses[absorbed] = losses[:, absorbed] = np.inf
        losses[kept] = losses[:, kept] = losses_with(kept)
    return np.unique(owners, return_inverse=True)[1]


def _with_seeded_first(guess: np.ndarray, counts: CsrMatrix, seeds: list[np.ndarray]) -> np.ndarray:
    """Each seeded topic takes the place of the cluster that has most of its seed words."""
    seeded = []
    for columns in seeds:
        guess = np.delete(guess, guess[:, columns].sum(axis=1).argmax(), axis=0)
        texts = texts_with(counts, columns)
        seeded.append(counts.take(texts).column_sums())
    return np.vstack([*seeded, guess])
