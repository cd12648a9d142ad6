"""The first guess at the topics, against a plain search for the same thing."""

from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from gistline.features.csr import CsrMatrix
from gistline.models.topics.start import _merge, _products_of_sums


@given(st.integers(0, 2**32 - 1), st.integers(1, 9))
def test_merging_joins_the_pair_that_loses_least_length(seed, count):
    vectors = np.random.default_rng(seed).random((27, 6), np.float32) ** 4
    clusters = np.arange(27) % 9

    def length(members):
        return np.linalg.norm(vectors[np.isin(clusters, members)].sum(axis=0, dtype=float))

    groups = [[cluster] for cluster in range(9)]
    while len(groups) > count:
        a, b = min(combinations(groups, 2), key=lambda p: sum(map(length, p)) - length(p[0] + p[1]))
        groups.remove(b)
        a += b
    products = _products_of_sums(CsrMatrix.from_scipy(sparse.csr_matrix(vectors)), clusters, 9)
    owners = _merge(products, count)
    assert [np.flatnonzero(owners == n).tolist() for n in range(count)] == list(map(sorted, groups))
