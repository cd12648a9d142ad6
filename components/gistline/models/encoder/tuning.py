"""Fits the head over a frozen encoder, and chooses its blocks and strength by cross-validation."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from gistline.classify.calibration import calibrate
from gistline.classify.folds import Folds
from gistline.classify.head import LinearHead, solve_head
from gistline.classify.targets import Targets
from gistline.features.csr import CsrMatrix
from gistline.models.ngrams.learners import fit_linear
from gistline.native.threads import one_blas_thread

# C, for vectors of mean length one.
_LOGISTIC_STRENGTHS, _SVM_STRENGTHS = (0.3, 1.0, 5.0, 30.0), (0.3, 1.0, 3.0)
# Shrinkage, in units of the mean variance: this much, and more where texts are few.
_LEAST_SHRINKAGE, _SHRINKAGE_BY_SCARCITY = 3.0, 5.0
# A second base model slows prediction by half, so it has to cut the loss by this share.
_WORTHWHILE_GAIN = 0.01
_JITTER = 1e-3
_TEXTS_FOR_THREADS = 2_000


class Choice(NamedTuple):
    """The blocks that the head reads, and its strength."""

    blocks: tuple[int, ...]
    c: float


class Trial(NamedTuple):
    """A choice, with its margins as held-out texts × outputs, and their calibrated log loss."""

    choice: Choice
    margins: np.ndarray
    loss: float


def choose_head(
    blocks: np.ndarray, first_blocks: int, targets: Targets, folds: Folds, parts: list[np.ndarray]
) -> Trial:
    """The best trial. `blocks` is texts × blocks × width, centred and of unit length.

    The first base model gives `first_blocks` of them, its last layer last. A second gives the rest.
    """
    held_out = targets.take(np.concatenate(parts))

    def best_trial(chosen: Sequence[int], strengths: Sequence[float]) -> Trial:
        vectors = blocks[:, chosen].reshape(len(blocks), -1)
        model = partial(_margins_along, vectors, targets, strengths)
        margins = np.concatenate(folds.out_of_fold([model], parts)[0], axis=1)
        trials = [
            Trial(Choice(tuple(chosen), c), part, calibrate([part], held_out).loss)
            for c, part in zip(strengths, margins, strict=True)
        ]
        return min(trials, key=lambda trial: trial.loss)

    path = _SVM_STRENGTHS if targets.multilabel else _LOGISTIC_STRENGTHS
    best = best_trial(range(first_blocks - 1, blocks.shape[1]), path)
    if first_blocks > 1:
        with_inner_layers = best_trial(range(blocks.shape[1]), [best.choice.c])
        best = min(best, with_inner_layers, key=lambda trial: trial.loss)
    if blocks.shape[1] > first_blocks:
        alone = best_trial(range(best.choice.blocks[0], first_blocks), [best.choice.c])
        best = best if best.loss < alone.loss * (1 - _WORTHWHILE_GAIN) else alone
    return best


def fit_heads(
    vectors: np.ndarray, targets: Targets, strengths: Sequence[float]
) -> list[LinearHead]:
    """A head for each strength, fitted on vectors whitened as in discriminant analysis.

    Whitening damps the directions in which texts of one label differ, such as length and style.
    Exclusive labels get logistic regression. On multi-label data an SVM is more accurate.
    """
    with one_blas_thread() if len(vectors) < _TEXTS_FOR_THREADS else nullcontext():
        return _fit_whitened(vectors, targets, strengths)


def _fit_whitened(
    vectors: np.ndarray, targets: Targets, strengths: Sequence[float]
) -> list[LinearHead]:
    coordinates, basis = _in_their_span(vectors)
    factor = _covariance_factor(coordinates, targets.strata(), vectors.shape[1])
    points = solve_triangular(factor, coordinates.T, lower=True, check_finite=False).T
    spread = max(float(np.sqrt(np.square(points).sum(axis=1).mean())), 1e-6)
    points = points / spread
    heads, head = [], None
    for c in strengths:
        head = (
            _svm(points, targets, c) if targets.multilabel else solve_head(points, targets, c, head)
        )
        weights = solve_triangular(factor, head.weights / spread, lower=True, trans="T")
        weights = weights if basis is None else basis.T @ weights
        heads.append(LinearHead(np.ascontiguousarray(weights), head.biases))
    return heads


def _in_their_span(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """A few texts' coordinates in an orthonormal basis of their span, and that basis as rows.

    The best weights lie in the span, so the smaller problem has the same solution.
    """
    texts, dimensions = vectors.shape
    if 2 * texts > dimensions:
        return vectors, None
    gram = vectors @ vectors.T
    # Centred or repeated vectors are not independent, which Cholesky's method needs.
    gram[np.diag_indices(texts)] += _JITTER * max(np.trace(gram) / texts, 1)
    coordinates = cholesky(gram, lower=True, check_finite=False)
    return coordinates, solve_triangular(coordinates, vectors, lower=True, check_finite=False)


def _svm(points: np.ndarray, targets: Targets, c: float) -> LinearHead:
    texts, width = points.shape
    columns = np.tile(np.arange(width, dtype=np.uint32), texts)
    matrix = CsrMatrix(np.arange(texts + 1) * width, columns, points.ravel(), width)
    linear = fit_linear(matrix, targets, "svm", c)
    return LinearHead(linear.weights.to_scipy().toarray(), linear.bias)


def _margins_along(
    vectors: np.ndarray,
    targets: Targets,
    strengths: Sequence[float],
    train: np.ndarray,
    unseen: np.ndarray,
) -> np.ndarray:
    if not len(train):
        return np.zeros((len(strengths), len(unseen), len(targets.outputs)), np.float32)
    heads = fit_heads(vectors[train], targets.take(train), strengths)
    return np.stack([head.margins(vectors[unseen]) for head in heads])


def _covariance_factor(vectors: np.ndarray, groups: np.ndarray, dimensions: int) -> np.ndarray:
    """The Cholesky factor of the covariance within `groups`, shrunk toward the identity.

    dimensions: How many the vectors had before any change of basis.
    """
    residuals = vectors.copy()
    for group in np.unique(groups):
        rows = groups == group
        residuals[rows] -= vectors[rows].mean(axis=0)
    covariance = residuals.T @ residuals
    covariance /= max(np.trace(covariance) / dimensions, 1e-6)
    shrinkage = _LEAST_SHRINKAGE + _SHRINKAGE_BY_SCARCITY * dimensions / len(vectors)
    covariance[np.diag_indices_from(covariance)] += shrinkage
    return cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)
