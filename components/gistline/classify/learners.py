"""Fits the weights of every label on one matrix, and keeps them sparse."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gistline.classify.solver import Solver, squared_norms
from gistline.classify.truth import Truth
from gistline.errors import GistlineError
from gistline.features.limits import best
from gistline.features.rows import Rows, add_product
from gistline.native.threads import in_parallel

# With several outputs, a label keeps the weights that matter beside its largest, up to its part
# of a fixed total. So the model does not grow as labels × terms.
_NEGLIGIBLE = 0.001
_MOST_WEIGHTS = 2_000_000
_FEWEST_WEIGHTS_A_LABEL = 500
_MOST_NAIVE_BAYES_WEIGHTS = 50_000_000


class Linear(NamedTuple):
    weights: Rows
    """Terms × outputs."""
    bias: np.ndarray

    def margins(self, matrix: Rows) -> np.ndarray:
        margins = np.empty((matrix.height, len(self.bias)), np.float32)
        margins[:] = self.bias
        add_product(matrix, self.weights, margins)
        return margins

    def scaled(self, factor: float, shift: float = 0.0) -> "Linear":
        weights = self.weights._replace(values=self.weights.values * np.float32(factor))
        return Linear(weights, (self.bias * factor + shift).astype(np.float32))


class _Output(NamedTuple):
    terms: np.ndarray
    weights: np.ndarray
    bias: float


def fit_path(matrix: Rows, truth: Truth, learner: str, path: Sequence[float]) -> list[Linear]:
    """One model for each C of the ascending `path`, each label against the rest."""
    make_fitter = _naive_bayes if learner == "naive_bayes" else _descent
    fitted = in_parallel(make_fitter(matrix, truth, learner, path), truth.outputs)
    return [_assemble(outputs, matrix.width) for outputs in zip(*fitted, strict=True)]


def _descent(
    matrix: Rows, truth: Truth, learner: str, path: Sequence[float]
) -> Callable[[int], list[_Output]]:
    norms, rows_by_label = squared_norms(matrix.offsets, matrix.values), truth.rows_by_label()
    outputs = len(truth.outputs)
    # Without row scaling a term's values may be of any size, and its weight alone says little.
    reach = np.zeros(matrix.width, np.float32)
    if outputs > 1:
        np.maximum.at(reach, matrix.columns, matrix.values)

    def prune(weights: np.ndarray) -> _Output:
        terms = np.arange(matrix.width)
        if outputs > 1:
            effects = np.abs(weights[:-1]) * reach
            terms = np.flatnonzero(effects > _NEGLIGIBLE * effects.max(initial=0))
            terms = terms[
                best(effects[terms], max(_MOST_WEIGHTS // outputs, _FEWEST_WEIGHTS_A_LABEL))
            ]
        return _Output(terms, weights[terms], weights[-1])

    def fit(label: int) -> list[_Output]:
        has_label = np.zeros(matrix.height, bool)
        has_label[rows_by_label[label]] = True
        solver = Solver(matrix, norms, has_label, learner == "logistic")
        return [prune(solver.fit(c)) for c in path]

    return fit


def _naive_bayes(
    matrix: Rows, truth: Truth, learner: str, path: Sequence[float]
) -> Callable[[int], list[_Output]]:
    """NLTK's model: P(term | label) = (texts with it + ½) / (texts + 1), for present terms only."""
    if matrix.width * len(truth.outputs) > _MOST_NAIVE_BAYES_WEIGHTS:
        raise GistlineError(
            f'learner = "naive_bayes" needs a weight for each of {matrix.width:,} terms and '
            f"{len(truth.labels):,} labels. Set max_terms or select, or choose another learner."
        )
    holders, rows_by_label, priors = matrix.holders(), truth.rows_by_label(), truth.base_margins()

    def fit(label: int) -> list[_Output]:
        rows = rows_by_label[label]
        inside = matrix.holders(rows)
        likelihood = (inside + 0.5) / (len(rows) + 1)
        # Exclusive labels compete in the softmax, so whatever they share may be divided out.
        if truth.is_binary or truth.multilabel:
            rest = (holders - inside + 0.5) / (matrix.height - len(rows) + 1)
        else:
            rest = (holders + 0.5) / (matrix.height + 1)
        weights = np.log(likelihood / rest).astype(np.float32)
        return [
            _Output(np.arange(matrix.width), weights, priors[truth.outputs.index(label)])
        ] * len(path)

    return fit


def _assemble(outputs: Sequence[_Output], width: int) -> Linear:
    terms, weights, biases = zip(*outputs, strict=True)
    offsets = np.cumsum([0, *map(len, terms)])
    by_output = Rows(
        offsets, np.concatenate(terms).astype(np.uint32), np.concatenate(weights), width
    )
    return Linear(by_output.transposed(), np.array(biases, np.float32))
