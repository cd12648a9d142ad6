"""The sparse matrix and its dense product, against SciPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from gistline.features.csr import CsrMatrix, stack
from gistline.features.products import dense_product
from gistline.native.lanes import padded

SEEDS = st.integers(0, 2**32 - 1)


def counts(seed, height, largest):
    matrix = sparse.random(height, 12, 0.4, "csr", np.float32, seed)
    matrix.data = np.ceil(matrix.data * largest)
    matrix.data[:1] = largest
    return matrix


@given(
    SEEDS, st.lists(st.tuples(st.integers(0, 30), st.sampled_from([3, 65_535, 65_536])), min_size=1)
)
def test_stacked_counts_keep_their_values_however_large(seed, shapes):
    parts = [counts(seed, *shape) for shape in shapes]
    stacked = stack((CsrMatrix.from_scipy(part).narrowed() for part in parts), len(parts))
    assert np.array_equal(stacked.take().to_scipy().toarray(), sparse.vstack(parts).toarray())
    fits = all(part.data.max(initial=0) < 65_536 for part in parts)
    assert stacked.values.itemsize == (2 if fits else 4)


@given(SEEDS, st.integers(1, 50))
def test_a_dense_product_of_any_width(seed, width):
    left, right = counts(seed, 9, 3), np.random.default_rng(seed).normal(size=(13, width))
    weights = padded(right)
    product = dense_product(CsrMatrix.from_scipy(left), weights, weights[-1:])
    np.testing.assert_allclose(product[:, :width], left @ right[:-1] + right[-1], atol=1e-4)
