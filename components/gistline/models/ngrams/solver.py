"""Dual coordinate descent for the linear SVM and for logistic regression.

Both minimize ½‖w‖² + ½b² + C Σ costᵢ loss(yᵢ (w·xᵢ + b)), as LIBLINEAR does. The SVM's loss is the
squared hinge (Hsieh et al. 2008); the logistic dual follows Yu, Huang and Lin (2011).
"""

import math

import numpy as np

from gistline.features.csr import CsrMatrix
from gistline.features.products import dot
from gistline.native.compiling import kernel, prefetch, subroutine
from gistline.native.lanes import anywhere, blank, differs, larger, load, store

TOLERANCE = 0.05
"""Stop when a pass finds gradients this small, as a root mean square in units of the margin."""
_MAX_PASSES = 200
_SHRINKING_GRADIENT = np.float32(0.1)


class Solver:
    """Fits yes-or-no labels. Each fit starts from the last, so a path along C is cheap."""

    def __init__(
        self,
        matrix: CsrMatrix,
        norms: np.ndarray,
        signs: np.ndarray,
        costs: np.ndarray,
        logistic: bool,
    ) -> None:
        """`norms` is `squared_norms(matrix)`, and `costs` multiplies C for each text.

        `signs` is 1 for yes, −1 for no and 0 for unknown, and is flat for one label. The SVM also
        takes texts × `LANES` labels, and fits them in the time of two or three.
        """

        def zeros(height: int) -> np.ndarray:
            return np.zeros(height, np.float32) if signs.ndim == 1 else blank(height)

        self._problem = (*matrix[:3], norms, signs, costs, logistic)
        self._duals, self._weights = zeros(matrix.height), zeros(matrix.width + 1)

    def fit(self, c: float, tolerance: float = TOLERANCE) -> np.ndarray:
        """The weights with the bias last, in an array that the next fit overwrites."""
        _descend(*self._problem, np.float32(c), np.float32(tolerance), self._duals, self._weights)
        return self._weights


@kernel
def squared_norms(offsets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """‖x‖² for each row of a CSR matrix."""
    norms = np.empty(len(offsets) - 1, np.float32)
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
    costs: np.ndarray,
    logistic: bool,
    c: np.float32,
    tolerance: np.float32,
    duals: np.ndarray,
    weights: np.ndarray,
) -> None:
    order, bias = np.arange(len(signs)), len(weights) - 1
    active, state = len(order), np.uint64(0)
    one, half, zero = np.float32(1), np.float32(0.5), load(weights, bias, 0) * np.float32(0)
    for _ in range(_MAX_PASSES):
        state = _shuffle(order[:active], state)
        saw_all, kept, violation = active == len(order), 0, zero
        for place in range(active):
            upcoming, later = order[min(place + 2, active - 1)], order[min(place + 6, active - 1)]
            for line in range(0, 64, 16):
                prefetch(columns, offsets[upcoming] + line)
                prefetch(values, offsets[upcoming] + line)
            prefetch(offsets, later)
            prefetch(norms, later)
            prefetch(costs, later)
            prefetch(signs, later)
            prefetch(duals, later)
            row = order[place]
            start, end, curvature = offsets[row], offsets[row + 1], norms[row] + one
            sign, dual = load(signs, row, 0), load(duals, row, 0)
            margin = sign * dot(columns, values, start, end, weights, 0, load(weights, bias, 0))
            cost = c * costs[row]
            ridge = half / cost
            gradient = margin - sign * sign + dual * ridge  # Zero for an unknown answer.
            new = larger(dual - gradient * (one / (curvature + ridge)), zero)
            if weights.ndim == 1:  # noqa: SIM102  (numba compiles this branch for one label only)
                if logistic and sign != 0:
                    new = np.float32(_logistic_step(margin, dual, curvature, cost))
                    gradient = (new - dual) * (curvature + np.float32(4) / cost)
            moved = differs(new, dual)
            if anywhere(moved):
                step = (new - dual) * sign
                for i in range(np.uint64(start), np.uint64(end)):
                    store(weights, columns[i], 0, load(weights, columns[i], 0) + step * values[i])
                store(weights, bias, 0, load(weights, bias, 0) + step)
                store(duals, row, 0, new)
                violation = violation + moved * (gradient * gradient - tolerance * tolerance)
            # Shrinking: a text well beyond the margin is skipped until the others have converged.
            if logistic or anywhere(larger(dual, _SHRINKING_GRADIENT - gradient)):
                order[place], order[kept] = order[kept], row
                kept += 1
        converged = not anywhere(larger(violation, zero))
        if converged and saw_all:
            return
        active = len(order) if converged else kept


@subroutine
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


@subroutine
def _shuffle(order: np.ndarray, state: np.uint64) -> np.uint64:
    """Its own generator keeps a fit the same on whichever thread it runs."""
    for i in range(len(order) - 1, 0, -1):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        j = (state >> np.uint64(32)) * np.uint64(i + 1) >> np.uint64(32)
        order[i], order[j] = order[j], order[i]
    return state
