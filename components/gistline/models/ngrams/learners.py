"""Fits the weights of every label on one matrix: to keep them, or to score held-out rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from gistline.classify.targets import Targets
from gistline.errors import GistlineError
from gistline.features.limits import best
from gistline.features.products import Multiplier, dense_product
from gistline.features.rows import Rows
from gistline.models.ngrams.solver import Solver, squared_norms
from gistline.native.lanes import LANES
from gistline.native.threads import in_parallel

# With several outputs, a label keeps the weights that matter beside its largest, up to its part
# of a fixed total. So the model does not grow as labels × terms.
_NEGLIGIBLE = 0.001
_MOST_WEIGHTS = 2_000_000
_FEWEST_WEIGHTS_A_LABEL = 500
_MOST_NAIVE_BAYES_WEIGHTS = 50_000_000
_FEWEST_FOR_LANES = 4

Fitter = Callable[[range, Sequence[float]], Iterator[np.ndarray]]
"""For a group of labels and each C, the weights as `Solver.fit` gives them."""


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Rows
    """Terms × outputs."""
    bias: np.ndarray

    def margins(self, matrix: Rows) -> np.ndarray:
        return self._multiplier.times(matrix, self.bias)

    def scaled(self, factor: float, shift: float = 0.0) -> "Linear":
        weights = self.weights._replace(values=self.weights.values * np.float32(factor))
        return Linear(weights, (self.bias * factor + shift).astype(np.float32))

    @cached_property
    def _multiplier(self) -> Multiplier:
        return Multiplier(self.weights)


class _Output(NamedTuple):
    terms: np.ndarray
    weights: np.ndarray
    bias: float


def label_groups(targets: Targets, learner: str) -> list[range]:
    """The outputs, in the groups that are fitted together."""
    outputs = targets.outputs
    size = LANES if learner == "svm" and len(outputs) >= _FEWEST_FOR_LANES else 1
    return [outputs[start : start + size] for start in range(0, len(outputs), size)]


def fit_linear(matrix: Rows, targets: Targets, learner: str, c: float) -> Linear:
    """Each label against the rest."""
    fitter, outputs = _fitter(matrix, targets, learner), len(targets.outputs)
    # Without row scaling a term's values may be of any size, and its weight alone says little.
    reach = matrix.column_maxima() if outputs > 1 and learner != "naive_bayes" else None

    def fit(labels: range) -> list[_Output]:
        (weights,) = fitter(labels, [c])
        by_label = np.ascontiguousarray(np.atleast_2d(weights.T)[: len(labels)])
        return [_pruned(own, reach, outputs) for own in by_label]

    fitted = in_parallel(fit, label_groups(targets, learner))
    terms, weights, biases = zip(*chain.from_iterable(fitted), strict=True)
    offsets, columns = np.cumsum([0, *map(len, terms)]), np.concatenate(terms).astype(np.uint32)
    by_output = Rows(offsets, columns, np.concatenate(weights), matrix.width)
    return Linear(by_output.transposed(), np.array(biases, np.float32))


def margins_along(
    matrix: Rows, targets: Targets, learner: str, path: Sequence[float], unseen: Rows
) -> np.ndarray:
    """The margins of a fit for each C of the ascending `path`, as Cs × `unseen` rows × outputs."""
    fitter = _fitter(matrix, targets, learner)
    margins = np.empty((len(path), unseen.height, len(targets.outputs)), np.float32)

    def fit(labels: range) -> None:
        first = targets.outputs.index(labels[0])
        for own, weights in zip(margins, fitter(labels, path), strict=True):
            product = dense_product(unseen, weights, weights[-1:])
            own[:, first : first + len(labels)] = product[:, : len(labels)]

    in_parallel(fit, label_groups(targets, learner))
    return margins


def _fitter(matrix: Rows, targets: Targets, learner: str) -> Fitter:
    if learner == "naive_bayes":
        return _naive_bayes(matrix, targets)
    norms, rows_by_label = squared_norms(matrix.offsets, matrix.values), targets.rows_by_label()

    def fit(labels: range, path: Sequence[float]) -> Iterator[np.ndarray]:
        has_label = np.zeros((matrix.height, LANES if len(labels) > 1 else 1), bool)
        for lane in range(has_label.shape[1]):  # Spare lanes repeat a label.
            has_label[rows_by_label[labels[lane % len(labels)]], lane] = True
        truths = has_label if len(labels) > 1 else has_label[:, 0]
        return map(Solver(matrix, norms, truths, learner == "logistic").fit, path)

    return fit


def _naive_bayes(matrix: Rows, targets: Targets) -> Fitter:
    """NLTK's model: P(term | label) = (texts with it + ½) / (texts + 1), for present terms only."""
    if matrix.width * len(targets.outputs) > _MOST_NAIVE_BAYES_WEIGHTS:
        raise GistlineError(
            f'learner = "naive_bayes" needs a weight for each of {matrix.width:,} terms and '
            f"{len(targets.labels):,} labels. Set max_terms or select, or choose another learner."
        )
    holders, rows_by_label, priors = (
        matrix.holders(),
        targets.rows_by_label(),
        targets.base_margins(),
    )

    def fit(labels: range, path: Sequence[float]) -> Iterator[np.ndarray]:
        (label,) = labels
        rows = rows_by_label[label]
        inside = matrix.holders(rows)
        likelihood = (inside + 0.5) / (len(rows) + 1)
        # Exclusive labels compete in the softmax, so whatever they share may be divided out.
        if not targets.is_softmax:
            rest = (holders - inside + 0.5) / (matrix.height - len(rows) + 1)
        else:
            rest = (holders + 0.5) / (matrix.height + 1)
        weights = np.append(np.log(likelihood / rest), priors[targets.outputs.index(label)])
        return iter([weights.astype(np.float32)] * len(path))

    return fit


def _pruned(weights: np.ndarray, reach: np.ndarray | None, outputs: int) -> _Output:
    if reach is None:
        return _Output(np.arange(len(weights) - 1), weights[:-1], weights[-1])
    effects = np.abs(weights[:-1]) * reach
    terms = np.flatnonzero(effects > _NEGLIGIBLE * effects.max(initial=0))
    terms = terms[best(effects[terms], max(_MOST_WEIGHTS // outputs, _FEWEST_WEIGHTS_A_LABEL))]
    return _Output(terms, weights[terms], weights[-1])
