"""Sorts texts into named classes with no labels, or few, as a mixture of Gaussians.

A text's vector is taken to be an offset, plus a distance along its class's direction, plus noise.
A direction starts at the class's name, and leans toward the texts that the class attracts.
Expectation-maximization learns the directions and the size of each class, so that mostly happy
reviews are not split in half.
"""

import numpy as np

from gistline.classify.calibration import probabilities
from gistline.classify.head import LinearHead
from gistline.features.dense import unit_length

_ROUNDS = 8
_TEXTS_FOR_A_MEAN = 5
_SMALLEST_PRIOR = 0.1
"""Smaller classes count as equally likely. Otherwise the luckier of many would swallow the rest."""
_TEMPERING = 0.6
"""The mixture is surer than it is right."""


def nearest_names(blocks: np.ndarray, name_blocks: np.ndarray) -> np.ndarray:
    """Texts × classes, with a one at the name of the highest cosine before any centring."""
    texts = unit_length(blocks)
    weighted = texts / texts.var(axis=0).sum(axis=1, keepdims=True).clip(1e-6)
    cosines = (
        weighted.reshape(len(texts), -1) @ unit_length(name_blocks).reshape(len(name_blocks), -1).T
    )
    return np.eye(len(name_blocks), dtype=np.float32)[cosines.argmax(axis=1)]


def fit_mixture(
    vectors: np.ndarray, names: np.ndarray, start: np.ndarray, examples: np.ndarray
) -> LinearHead:
    """A head with a logit for every class.

    vectors: Texts × dimensions, centred.
    names: Classes × dimensions, centred on their own mean.
    start: Texts × classes, a first guess of each text's class.
    examples: Texts × classes, with a one for each label that is known.
    """
    # With few classes, their texts' mean mostly shows what else divides the texts, such as length.
    pull = min(0.5 + len(names) / 8, 1.5)
    example_pull = min(len(names) / 20, 0.5)
    shares = start
    for _ in range(_ROUNDS):
        sizes = shares.sum(axis=0) + 1e-3
        means, trust = shares.T @ vectors / sizes[:, None], (sizes / _TEXTS_FOR_A_MEAN).clip(max=1)
        middle = trust @ means / trust.sum()
        directions = unit_length(names) + pull * trust[:, None] * unit_length(means - middle)
        directions += example_pull * examples.T @ unit_length(vectors - middle)
        head = _discriminant(vectors, unit_length(directions), shares)
        shares = probabilities(head.margins(vectors), multilabel=False)
    return LinearHead(_TEMPERING * head.weights, _TEMPERING * head.biases)


def _discriminant(vectors: np.ndarray, directions: np.ndarray, shares: np.ndarray) -> LinearHead:
    """The log posterior of each class, with the distance and the noise that fit `shares` best."""
    directions = directions - directions.mean(axis=0)
    projections, gram = vectors @ directions.T, directions @ directions.T
    sizes = shares.sum(axis=0)
    priors = sizes / sizes.sum()
    # Row c: the projections of a text of class c, at a distance of one.
    ideal = gram - priors @ gram
    distance = max((shares * projections).sum() / max(sizes @ ideal.diagonal(), 1e-6), 1e-3)
    error = (
        np.square(projections).sum()
        - 2 * distance * (shares * (projections @ ideal.T)).sum()
        + distance**2 * sizes @ np.square(ideal).sum(axis=1)
    )
    noise = max(error / len(vectors) / max(gram.trace(), 1e-6), 1 / vectors.shape[1])
    biases = distance**2 / noise * (priors @ gram - gram.diagonal() / 2)
    biases += np.log(priors.clip(_SMALLEST_PRIOR))
    return LinearHead((distance / noise * directions.T).astype("f"), biases.astype("f"))
