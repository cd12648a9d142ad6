"""A first guess at the topics, from clusters of similar texts.

From here LDA settles in far fewer passes than from a random start, and at better topics.
"""

from functools import partial

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.features.weighting import Weighting, idf
from gistline.models.topics.seeds import texts_with
from gistline.native.compiling import kernel
from gistline.native.lanes import LANES, blank, load, store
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
    sums = np.zeros((matrix.width, count), np.float32)
    _add_rows(*matrix[:3], clusters, sums)
    return sums.T


def _k_means(vectors: CsrMatrix, clusters: np.ndarray, count: int, rounds: int) -> np.ndarray:
    """Spherical k-means: each text goes to the centre at the smallest angle."""
    parts = np.array_split(np.arange(vectors.height), 1 + len(vectors.values) * count // _PART_WORK)
    offsets = [vectors.offsets[rows[0] : rows[-1] + 2] for rows in parts if len(rows)]
    for _ in range(rounds):
        centres = blank(vectors.width, count)
        _add_rows(*vectors[:3], clusters, centres)
        centres /= np.sqrt(np.einsum("tc,tc->c", centres, centres)) + np.float32(1e-9)
        assign = partial(_nearest, *vectors[1:3], centres, count)
        clusters = np.concatenate(in_parallel(assign, offsets))
    return clusters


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


@kernel
def _nearest(
    columns: np.ndarray, values: np.ndarray, centres: np.ndarray, count: int, offsets: np.ndarray
) -> np.ndarray:
    """For each row, which of the first `count` columns of `centres` gives the largest product."""
    nearest = np.empty(len(offsets) - 1, np.int64)
    products = np.zeros((1, centres.shape[1]), np.float32)
    zero, bits = load(products, 0, 0), products.view(np.uint32)
    for row in range(len(nearest)):
        for k in range(0, centres.shape[1], LANES):
            total = zero
            for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                total = total + load(centres, columns[i], k) * values[i]
            store(products, 0, k, total)
        # Floats that are not negative sort as their bits do, and a maximum of integers vectorizes.
        best = np.int64(0)
        for cluster in range(count):
            ranked = np.int64(bits[0, cluster]) << 16 | (count - cluster)
            best = ranked if ranked > best else best
        nearest[row] = count - (best & 0xFFFF)
    return nearest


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
