"""Logistic regression over one vector a text, with its strength chosen by cross-validation."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gistline.classify.calibration import calibrate
from gistline.classify.readout import Readout
from gistline.classify.targets import Targets
from gistline.data.split import fold_numbers
from gistline.saving import require

_STRENGTHS = (0.3, 3.0, 30.0, 300.0)  # C, for centred vectors of mean length one.
_FOLDS = 5
_ENOUGH_HELD_OUT = 3_000
_ABSENT = -10.0  # The margin of a label that a fold has no example of.


@dataclass(frozen=True)
class LinearHead:
    weights: np.ndarray
    """Dimensions × outputs."""
    biases: np.ndarray
    readout: Readout

    def scores(self, vectors: np.ndarray, known_shares: np.ndarray) -> np.ndarray:
        return self.readout.scores(vectors @ self.weights + self.biases, known_shares)

    def to_state(self) -> dict[str, Any]:
        return vars(self) | {"readout": self.readout.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        head = cls(state["weights"], state["biases"], Readout.from_state(state["readout"]))
        require(head.weights.shape[1:] == head.biases.shape == (head.readout.outputs,), "weights")
        return head


def fit_head(
    vectors: np.ndarray, texts: Sequence[str], targets: Targets, enough_known: float, seed: int
) -> LinearHead:
    centre = vectors.mean(axis=0)
    spread = max(float(np.sqrt(vectors.var(axis=0).sum())), 1e-6)
    points = (vectors - centre) / spread
    numbers = fold_numbers(texts, targets.strata(), _FOLDS, seed)
    folds = np.unique(numbers)[: -(-_ENOUGH_HELD_OUT * _FOLDS // len(targets))]
    held_out = targets.take(np.concatenate([np.flatnonzero(numbers == fold) for fold in folds]))

    def cross_validate(strength: float) -> np.ndarray:
        margins = []
        for fold in folds:
            rows = np.flatnonzero(numbers != fold)
            weights, biases = _solve(points[rows], targets.take(rows), strength)
            margins.append(points[numbers == fold] @ weights + biases)
        return np.concatenate(margins)

    trials = {strength: cross_validate(strength) for strength in _STRENGTHS}
    best = min(trials, key=lambda strength: calibrate([trials[strength]], held_out).loss)
    weights, biases = _solve(points, targets, best)
    readout = Readout.learn(trials[best], held_out, targets, enough_known)
    return LinearHead(weights / spread, biases - centre @ weights / spread, readout)


def _solve(points: np.ndarray, targets: Targets, strength: float) -> tuple[np.ndarray, np.ndarray]:
    """The weights and biases of `targets.outputs`."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier

    right = targets.dense()
    weights = np.zeros((points.shape[1], len(targets.labels)), np.float32)
    biases = np.where(right.any(axis=0), 0, _ABSENT).astype(np.float32)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        if len(np.unique(right, axis=0)) < 2:
            pass  # Nothing to tell apart, as in a fold of a tiny corpus.
        elif targets.multilabel:
            # With no hidden layer, this is a logistic regression a label, all solved at once.
            joint = MLPClassifier((), solver="lbfgs", alpha=1 / strength, random_state=0)
            joint.fit(points, right if len(targets.labels) > 1 else right.ravel())
            weights[:], biases[:] = joint.coefs_[0], joint.intercepts_[0]
        else:
            # A weight on every text acts as C does, and its name is the same in every release.
            each = np.full(len(points), strength)
            model = LogisticRegression(max_iter=300).fit(points, right.argmax(axis=1), each)
            columns = model.classes_[-len(model.coef_) :]
            weights[:, columns], biases[columns] = model.coef_.T, model.intercept_
    return weights[:, targets.outputs], biases[targets.outputs]
