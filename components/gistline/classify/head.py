"""Logistic regression over one vector a text, with its strength chosen by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gistline.classify.calibration import LogLoss, calibrate
from gistline.classify.folds import Folds
from gistline.classify.readout import Readout
from gistline.classify.targets import Targets
from gistline.saving import require
from gistline.text.corpus import Corpus

_STRENGTHS = (0.3, 3.0, 30.0, 300.0)  # C, for centred vectors of mean length one.
_ENOUGH_HELD_OUT = 3_000


@dataclass(frozen=True)
class LinearHead:
    """margins = vectors @ weights + biases"""

    weights: np.ndarray
    """Dimensions × outputs."""
    biases: np.ndarray

    def margins(self, vectors: np.ndarray) -> np.ndarray:
        """Texts × outputs."""
        return vectors @ self.weights + self.biases

    def to_state(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: dict[str, Any], width: int, outputs: int) -> Self:
        head = cls(state["weights"], state["biases"])
        require(head.weights.shape == (width, outputs) and head.biases.shape == (outputs,), "head")
        return head


def fit_head(
    vectors: np.ndarray, texts: Sequence[str], targets: Targets, enough_known: float, seed: int
) -> tuple[LinearHead, Readout]:
    """The head of all the texts, and the readout that its held-out margins call for."""
    centre = vectors.mean(axis=0)
    spread = max(float(np.sqrt(vectors.var(axis=0).sum())), 1e-6)
    points = (vectors - centre) / spread

    def margins_along(train: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        heads = (solve_head(points[train], targets.take(train), c) for c in _STRENGTHS)
        return np.stack([head.margins(points[unseen]) for head in heads])

    folds = Folds(Corpus(texts), targets, seed)
    parts = folds.validation_parts(_ENOUGH_HELD_OUT)
    held_out = targets.take(np.concatenate(parts))
    trials = np.concatenate(folds.out_of_fold([margins_along], parts)[0], axis=1)
    best = np.argmin([calibrate([margins], held_out).loss for margins in trials])
    head = solve_head(points, targets, _STRENGTHS[best])
    unscaled = LinearHead(head.weights / spread, head.biases - centre @ head.weights / spread)
    return unscaled, Readout.learn(trials[best], held_out, targets, enough_known)


def solve_head(
    points: np.ndarray, targets: Targets, c: float, start: LinearHead | None = None
) -> LinearHead:
    """Minimize ½‖weights‖² + C Σ log loss. scikit-learn's solvers cannot skip unknown answers."""
    from scipy.optimize import minimize

    log_loss = LogLoss(targets.dense()[:, targets.outputs], targets.loss_weights(), targets)
    shape, texts = (points.shape[1] + 1, len(targets.outputs)), max(len(points), 1)

    def head_at(point: np.ndarray) -> LinearHead:
        matrix = point.reshape(shape).astype(np.float32)
        return LinearHead(matrix[:-1], matrix[-1])

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        head = head_at(point)
        loss, errors = log_loss(head.margins(points))
        gradient = np.vstack([points.T @ errors + head.weights / c, errors.sum(axis=0)])
        return (loss + (head.weights**2).sum() / (2 * c)) / texts, gradient.ravel() / texts

    first = np.zeros(shape)
    if start:
        first[:-1], first[-1] = start.weights, start.biases
    options = {"maxiter": 300, "gtol": 1e-4, "ftol": 1e-7}
    found = minimize(objective, first.ravel(), method="L-BFGS-B", jac=True, options=options)
    return head_at(found.x)
