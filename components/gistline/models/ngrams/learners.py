"""Fits the weights of every label on one matrix: to keep them, or to score held-out rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from gistline.classify.targets import Targets, rows_by_label
from gistline.errors import GistlineError
from gistline.features.csr import CsrMatrix
from gistline.features.limits import best
from gistline.features.products import Multiplier, dense_product
from gistline.models.ngrams.solver import TOLERANCE, Solver, squared_norms
from gistline.native.lanes import LANES
from gistline.native.threads import in_parallel

# With several outputs, a label drops weights that are negligible beside its largest, and keeps at
# most an equal part of a fixed total. So the model does not grow as labels × terms.
_NEGLIGIBLE = 0.001
_MOST_WEIGHTS = 2_000_000
_FEWEST_WEIGHTS_A_LABEL = 500
_MOST_NAIVE_BAYES_WEIGHTS = 50_000_000
_FEWEST_FOR_LANES = 4
_MANY_WEIGHTS = 250_000

Fitter = Callable[[range, Sequence[float]], Iterator[np.ndarray]]
"""For a group of labels and each C, the weights as `Solver.fit` gives them."""
_Output = tuple[np.ndarray, np.ndarray, float]
"""One label's terms, their weights, and its bias."""


@dataclass(frozen=True, eq=False)
class Linear:
    """margins = matrix @ weights + bias, with sparse weights."""

    weights: CsrMatrix
    """Terms × outputs."""
    bias: np.ndarray

    def margins(self, matrix: CsrMatrix) -> np.ndarray:
        return self._multiplier.times(matrix, self.bias)

    def scaled(self, factor: float, shift: float = 0.0) -> "Linear":
        """The model whose margins are `factor` times these, plus `shift`."""
        weights = self.weights._replace(values=self.weights.values * np.float32(factor))
        return Linear(weights, (self.bias * factor + shift).astype(np.float32))

    def rounded(self) -> "Linear":
        """A large model with its weights rounded to 16 bits, in which they are then saved."""
        if len(self.weights.values) < _MANY_WEIGHTS:
            return self
        values = self.weights.values.astype(np.float16).astype(np.float32)
        return Linear(self.weights._replace(values=values), self.bias)

    @cached_property
    def _multiplier(self) -> Multiplier:
        return Multiplier(self.weights)


def label_groups(targets: Targets, learner: str) -> list[range]:
    """The outputs, in the groups that are fitted together."""
    outputs = targets.outputs
    size = LANES if learner == "svm" and len(outputs) >= _FEWEST_FOR_LANES else 1
    return [outputs[start : start + size] for start in range(0, len(outputs), size)]


def fit_linear(matrix: CsrMatrix, targets: Targets, learner: str, c: float) -> Linear:
    """Each label against the rest."""
    fitter, outputs = _fitter(matrix, targets, learner), len(targets.outputs)
    # Without row scaling a term's values may be of any size, and its weight alone says little.
    largest_values = matrix.column_maxima() if outputs > 1 and learner != "naive_bayes" else None

    def fit(labels: range) -> list[_Output]:
        (weights,) = fitter(labels, [c])
        by_label = np.ascontiguousarray(np.atleast_2d(weights.T)[: len(labels)])
        return [_pruned(row, largest_values, outputs) for row in by_label]

    fitted = in_parallel(fit, label_groups(targets, learner))
    terms, weights, biases = zip(*chain.from_iterable(fitted), strict=True)
    offsets, columns = np.cumsum([0, *map(len, terms)]), np.concatenate(terms).astype(np.uint32)
    by_output = CsrMatrix(offsets, columns, np.concatenate(weights), matrix.width)
    return Linear(by_output.transposed(), np.array(biases, np.float32))


def margins_along(
    matrix: CsrMatrix,
    targets: Targets,
    learner: str,
    path: Sequence[float],
    unseen: CsrMatrix,
    tolerance: float = TOLERANCE,
) -> np.ndarray:
    """The margins of a fit for each C of the ascending `path`, as Cs × `unseen` rows × outputs."""
    fitter = _fitter(matrix, targets, learner, tolerance)
    margins = np.empty((len(path), unseen.height, len(targets.outputs)), np.float32)

    def fit(labels: range) -> None:
        first = targets.outputs.index(labels[0])
        for at_c, weights in zip(margins, fitter(labels, path), strict=True):
            product = dense_product(unseen, weights, weights[-1:])
            at_c[:, first : first + len(labels)] = product[:, : len(labels)]

    in_parallel(fit, label_groups(targets, learner))
    return margins


def _fitter(
    matrix: CsrMatrix, targets: Targets, learner: str, tolerance: float = TOLERANCE
) -> Fitter:
    if learner == "naive_bayes":
        return _naive_bayes(matrix, targets)
    norms = squared_norms(matrix.offsets, matrix.values)
    positives, unknowns = rows_by_label(targets.matrix), rows_by_label(targets.unknown)

    def fit(labels: range, path: Sequence[float]) -> Iterator[np.ndarray]:
        signs = np.full((matrix.height, LANES if len(labels) > 1 else 1), -1, np.float32)
        for lane in range(signs.shape[1]):
            label = labels[lane % len(labels)]  # Spare lanes repeat a label.
            signs[positives[label], lane], signs[unknowns[label], lane] = 1, 0
        shaped = signs if len(labels) > 1 else signs.ravel()
        solver = Solver(matrix, norms, shaped, targets.row_weights, learner == "logistic")
        return (solver.fit(c, tolerance) for c in path)

    return fit


def _naive_bayes(matrix: CsrMatrix, targets: Targets) -> Fitter:
    """NLTK's model: P(term | label) = (texts with it + ½) / (texts + 1), for present terms only."""
    if matrix.width * len(targets.outputs) > _MOST_NAIVE_BAYES_WEIGHTS:
        raise GistlineError(
            f'learner = "naive_bayes" needs a weight for each of {matrix.width:,} terms and '
            f"{len(targets.labels):,} labels. Set max_terms or select, or choose another learner."
        )
    positives, unknowns = rows_by_label(targets.matrix), rows_by_label(targets.unknown)
    presence, priors = matrix.to_scipy(), targets.base_margins()

    def tally(rows: np.ndarray) -> np.ndarray:
        """The weight of the texts among `rows` that have each term, and last that of them all."""
        weights = targets.row_weights[rows].astype(np.float64)
        return np.append(weights @ presence[rows], weights.sum())

    everything = tally(np.arange(matrix.height))

    def fit(labels: range, path: Sequence[float]) -> Iterator[np.ndarray]:
        (label,) = labels
        inside = tally(positives[label])
        # Exclusive labels compete in the softmax, so whatever they share may be divided out.
        outside = everything if targets.is_softmax else everything - inside - tally(unknowns[label])
        likelihood, rest = ((side[:-1] + 0.5) / (side[-1] + 1) for side in (inside, outside))
        weights = np.append(np.log(likelihood / rest), priors[targets.outputs.index(label)])
        return iter([weights.astype(np.float32)] * len(path))

    return fit


def _pruned(weights: np.ndarray, largest_values: np.ndarray | None, outputs: int) -> _Output:
    if largest_values is None:
        return np.arange(len(weights) - 1), weights[:-1], weights[-1]
    effects = np.abs(weights[:-1]) * largest_values
    terms = np.flatnonzero(effects > _NEGLIGIBLE * effects.max(initial=0))
    terms = terms[best(effects[terms], max(_MOST_WEIGHTS // outputs, _FEWEST_WEIGHTS_A_LABEL))]
    return terms, weights[terms], weights[-1]
