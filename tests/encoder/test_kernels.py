"""The steps between the matrix products, against SciPy in float64."""

from itertools import pairwise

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
from gistline.models.encoder.attention import Attention

SEEDS, SPREADS = st.integers(0, 2**32), st.sampled_from([0.01, 1, 6])
LENGTHS = st.lists(st.integers(1, 70), min_size=1, max_size=3)


def dense_output(seed, pieces, width, spread):
    """A product, its two scales and a bias, and the output that they stand for."""
    rng = np.random.default_rng(seed)
    product = rng.normal(0, 1_000, (pieces, width)).astype(np.int32)
    by_piece, by_output = (rng.uniform(0.7, 1.3, size).astype("f") for size in (pieces, width))
    by_output *= spread / 1_000
    bias = rng.normal(0, spread, width).astype("f")
    output = product * by_piece[:, None].astype(float) * by_output + bias
    return (product, by_piece, by_output, bias), output


def assert_nearest_bytes(quantized, expected, slack):
    values, scales = quantized
    np.testing.assert_allclose(scales * 127, np.abs(expected).max(axis=1), 1e-4, slack)
    errors = np.abs((values.astype(float) - ZERO_POINT) * scales[:, None] - expected)
    assert np.all(errors <= 0.501 * scales[:, None] + slack)


@given(SEEDS, LENGTHS, st.integers(1, 3), st.integers(1, 40), SPREADS)
def test_attention_stays_inside_each_window(seed, lengths, heads, size, spread):
    bounds = np.cumsum([0, *lengths])
    parts, output = dense_output(seed, bounds[-1], 3 * heads * size, spread)
    attention = Attention(bounds, heads, heads * size)
    attention(dense_output(seed + 1, bounds[-1], 3 * heads * size, 100)[0])  # It leaves no trace.
    mixed = attention(parts)
    for start, end in pairwise(bounds):
        queries, keys, values = output[start:end].reshape(-1, 3, heads, size).transpose(1, 2, 0, 3)
        weights = softmax(queries @ keys.swapaxes(1, 2) / size**0.5, axis=2)
        expected = (weights @ values).swapaxes(0, 1).reshape(end - start, -1)
        np.testing.assert_allclose(mixed[start:end], expected, atol=1e-3 * spread)


@given(SEEDS, st.integers(1, 5), st.integers(1, 100), SPREADS)
def test_quantizing_with_and_without_gelu(seed, pieces, width, spread):
    parts, output = dense_output(seed, pieces, width, spread)
    assert_nearest_bytes(quantize_gelu(parts), output * ndtr(output), 3e-4)
    for states in (output.astype("f"), np.zeros(output.shape, "f")):
        assert_nearest_bytes(quantize(states), states, 1e-12)


@given(SEEDS, st.integers(1, 5), st.integers(4, 100), SPREADS)
def test_layer_normalization(seed, pieces, width, spread):
    parts, output = dense_output(seed, pieces, width, spread)
    (*_, gain), states = dense_output(seed + 1, pieces, width, 1)
    states = states.astype("f")
    expected = zscore(states + output, axis=1) * gain + 2
    factors = np.linspace(0.1, 2, width, dtype="f")
    quantized = add_and_normalize(states, parts, gain, np.full(width, 2, "f"), 1e-12, factors)
    np.testing.assert_allclose(states, expected, atol=1e-4)
    assert_nearest_bytes(quantized, states * factors, 1e-12)
