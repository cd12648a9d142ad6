"""Dual coordinate descent for the linear SVM and for logistic regression.

Both minimize ½‖w‖² + ½b² + C Σ loss(yᵢ (w·xᵢ + b)), as LIBLINEAR does. The SVM's loss is the
squared hinge (Hsieh et al. 2008); the logistic dual follows Yu, Huang and Lin (2011).
"""

import math

import numpy as np

from gistline.features.rows import Rows
from gistline.native.compiling import kernel, prefetch

TOLERANCE = 0.05
"""Stop when a pass finds gradients this small, as a root mean square in units of the margin."""
_MAX_PASSES = 200


class Solver:
    """Fits one yes-or-no label. Each fit starts from the last, so a path along C is cheap."""

    def __init__(self, matrix: Rows, norms: np.ndarray, truth: np.ndarray, logistic: bool) -> None:
        """`norms` is `squared_norms(matrix)`, which the labels share."""
        self._problem = (*matrix[:3], norms, np.where(truth, 1.0, -1.0), logistic)
        self._duals = np.zeros(matrix.height)
        self._weights = np.zeros(matrix.width + 1, np.float32)

    def fit(self, c: float, tolerance: float = TOLERANCE) -> np.ndarray:
        """The weights with the bias last, in an array that the next fit overwrites."""
        _descend(*self._problem, float(c), tolerance, self._duals, self._weights)
        return self._weights


@kernel
def squared_norms(offsets: np.ndarray, values: np.ndarray) -> np.ndarray:
    norms = np.empty(len(offsets) - 1)
    for row in range(len(norms)):
        total = np.float32(0)
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            total += values[i] * values[i]
        norms[row] = total
    return norms


@kernel
def _descend(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    norms: np.ndarray,
    signs: np.ndarray,
    logistic: bool,
    c: float,
    tolerance: float,
    duals: np.ndarray,
    weights: np.ndarray,
) -> None:
    order = np.arange(len(signs))
    active = len(order)
    state = np.uint64(0)
    for _ in range(_MAX_PASSES):
        state = _shuffle(order[:active], state)
        saw_all, kept, moved, error = active == len(order), 0, 0, 0.0
        for place in range(active):
            upcoming = offsets[order[min(place + 2, active - 1)]]
            for line in range(0, 64, 16):
                prefetch(columns, upcoming + line)
                prefetch(values, upcoming + line)
            row = order[place]
            entries = range(np.uint64(offsets[row]), np.uint64(offsets[row + 1]))
            score = weights[-1]
            for i in entries:
                score += weights[columns[i]] * values[i]
            margin, dual, curvature = signs[row] * score, duals[row], norms[row] + 1
            if logistic:
                duals[row] = _logistic_step(margin, dual, curvature, c)
                gradient = (duals[row] - dual) * (curvature + 4 / c)
            else:
                gradient = margin - 1 + dual / (2 * c)
                duals[row] = max(dual - gradient / (curvature + 1 / (2 * c)), 0.0)
            if duals[row] != dual:
                step = np.float32((duals[row] - dual) * signs[row])
                for i in entries:
                    weights[columns[i]] += step * values[i]
                weights[-1] += step
                moved, error = moved + 1, error + gradient * gradient
            # A text far on its right side sits out until the others have settled.
            if logistic or dual > 0 or gradient < 0.1:
                order[place], order[kept] = order[kept], row
                kept += 1
        settled = error <= tolerance * tolerance * moved
        if settled and saw_all:
            return
        active = len(order) if settled else kept


@kernel
def _logistic_step(margin: float, dual: float, curvature: float, c: float) -> float:
    """The new dual, C · sigmoid(t), where t + margin + curvature · (new − old) = 0."""
    level = margin - curvature * dual
    # Solve on the side of zero where the function is convex, so that Newton's method is sure.
    flipped = level + curvature * c / 2 < 0
    if flipped:
        level = -level - curvature * c
    t = min(-level, 0.0)
    for _ in range(50):
        share = 1 / (1 + math.exp(-t))
        step = (t + level + curvature * c * share) / (1 + curvature * c * share * (1 - share))
        t -= step
        if step < 1e-3:
            break
    return c / (1 + math.exp(t if flipped else -t))


@kernel
def _shuffle(order: np.ndarray, state: np.uint64) -> np.uint64:
    """Its own generator keeps a fit the same on whichever thread it runs."""
    for i in range(len(order) - 1, 0, -1):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        j = (state >> np.uint64(32)) * np.uint64(i + 1) >> np.uint64(32)
        order[i], order[j] = order[j], order[i]
    return state
