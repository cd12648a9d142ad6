"""The steps between the matrix products, against SciPy in float64."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr, softmax
from scipy.stats import zscore

from gistline.models.encoder.activations import (
    ZERO_POINT,
    add_and_normalize,
    quantize,
    quantize_gelu,
)
from gistline.models.encoder.attention import attend

SEEDS, SPREADS = st.integers(0, 2**32), st.sampled_from([0.01, 1, 6])


def dense_output(seed, pieces, width, spread):
    """A product, its scales and a bias, and the output that they stand for."""
    rng = np.random.default_rng(seed)
    product, bias = (rng.normal(0, spread, shape).astype("f") for shape in ((pieces, width), width))
    scales = rng.uniform(0.5, 1.5, pieces).astype("f")
    return (product, scales, bias), product.astype(float) * scales[:, None] + bias


def assert_nearest_bytes(quantized, expected, slack):
    values, scales = quantized
    np.testing.assert_allclose(scales * 127, np.abs(expected).max(axis=1), 1e-4, slack)
    errors = np.abs((values.astype(float) - ZERO_POINT) * scales[:, None] - expected)
    assert np.all(errors <= 0.501 * scales[:, None] + slack)


@given(SEEDS, st.integers(1, 3), st.integers(1, 70), st.integers(1, 3), st.integers(1, 40), SPREADS)
def test_attention(seed, windows, length, heads, size, spread):
    parts, output = dense_output(seed, windows * length, 3 * heads * size, spread)
    queries, keys, values = output.reshape(windows, length, 3, heads, size).transpose(2, 0, 3, 1, 4)
    weights = softmax(queries @ keys.swapaxes(2, 3) / size**0.5, axis=3)
    expected = (weights @ values).swapaxes(1, 2).reshape(windows * length, -1)
    np.testing.assert_allclose(attend(*parts, length, heads), expected, atol=1e-3 * spread)


@given(SEEDS, st.integers(1, 5), st.integers(1, 100), SPREADS)
def test_quantizing_with_and_without_gelu(seed, pieces, width, spread):
    parts, output = dense_output(seed, pieces, width, spread)
    assert_nearest_bytes(quantize_gelu(*parts), output * ndtr(output), 1e-3 * spread)
    states, _, factors = parts
    assert_nearest_bytes(quantize(states, factors), states * factors, 1e-12)
    assert_nearest_bytes(quantize(0 * states, factors), 0 * states, 1e-12)


@given(SEEDS, st.integers(1, 5), st.integers(4, 100), SPREADS)
def test_layer_normalization(seed, pieces, width, spread):
    parts, output = dense_output(seed, pieces, width, spread)
    (states, _, gain), _ = dense_output(seed + 1, pieces, width, 1)
    expected = zscore(states + output, axis=1) * gain + 2
    add_and_normalize(states, *parts, gain, np.full(width, 2, "f"), 1e-12)
    np.testing.assert_allclose(states, expected, atol=1e-4)
