"""Margins to probabilities: the link function, and the scaling that calibrates it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gistline.classify.targets import Targets
from gistline.native.compiling import kernel
from gistline.native.threads import one_blas_thread

# A weak prior on the slope and shift. It only matters with a few dozen texts, where the
# held-out margins may be perfect or useless by luck.
USUAL_SLOPE = 3.0
_PRIOR_STRENGTH = 0.5
_TAIL_LOGIT = -4.0
_CROWDED_TAIL = 0.8
_LARGEST_LOGIT = 80
"""`exp` of more would overflow float32."""
# From this many margins, the lowest of the wrong labels are only taken from one text in sixteen.
_MANY_MARGINS, _SAMPLED_TEXT = 200_000, 16
_CLEARLY_WRONG_PERCENTILE = 95


def probabilities(margins: np.ndarray, multilabel: bool) -> np.ndarray:
    """Texts × labels: a sigmoid for each output of multi-label data, or else a softmax."""
    if multilabel:
        return 1 / (1 + np.exp(np.minimum(-margins, _LARGEST_LOGIT)))
    if margins.shape[1] == 1:
        return _both_sides(margins)
    scores = np.exp(margins - margins.max(axis=1, keepdims=True))
    return scores / scores.sum(axis=1, keepdims=True)


class Tail(NamedTuple):
    """Makes margins below `knee` fall faster.

    With many labels, an SVM gives nearly all the wrong ones a margin just under −1. A slope that
    makes those unlikely enough would be too steep for the few labels that are plausible.
    """

    knee: float = 0.0
    steepening: float = 0.0

    def bend(self, margins: np.ndarray) -> np.ndarray:
        """Margins to logits."""
        if not self.steepening:
            return margins
        return margins + self.steepening * np.minimum(margins - self.knee, 0)

    def unbend(self, logits: np.ndarray) -> np.ndarray:
        """Logits to margins."""
        return Tail(self.knee, 1 / (1 + self.steepening) - 1).bend(logits)


class Calibration(NamedTuple):
    """logits = tail(Σ slope × one model's margins + shift)"""

    slopes: np.ndarray
    shift: float
    loss: float
    """The mean log loss of a text."""
    tail: Tail = Tail()

    def apply(self, margins: Sequence[np.ndarray]) -> np.ndarray:
        """The logits of one or several models' margins."""
        blended = np.einsum("m,mto->to", self.slopes.astype(np.float32), np.stack(margins))
        return self.tail.bend(blended + self.shift)


class LogLoss:
    """The summed, weighted log loss of some answers, as a function of their logits."""

    def __init__(self, answers: np.ndarray, weights: np.ndarray, targets: Targets) -> None:
        self._weights, self._is_softmax = weights, targets.is_softmax
        self._right = np.flatnonzero(answers)
        self._right_weights = np.broadcast_to(weights, answers.shape).flat[self._right]

    def __call__(self, logits: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss, and its gradient in the shape of `logits`."""
        errors = np.exp(np.clip(logits, -60, 60))
        totals = errors.sum(axis=1, keepdims=True) if self._is_softmax else errors + 1
        errors *= self._weights / totals
        errors.ravel()[self._right] -= self._right_weights
        gained = (logits.ravel()[self._right] * self._right_weights).sum(dtype=np.float64)
        return (self._weights * np.log(totals)).sum(dtype=np.float64) - gained, errors


def calibrate_with_tail(margins: np.ndarray, targets: Targets) -> Calibration:
    """Calibrate one model, with a steeper tail if it is multi-label and that tail is crowded."""
    straight = calibrate([margins], targets)
    knee = float((_TAIL_LOGIT - straight.shift) / straight.slopes[0])
    if not targets.multilabel or (margins < knee).mean() < _CROWDED_TAIL:
        return straight
    (slope, extra), shift, loss, _ = calibrate([margins, np.minimum(margins - knee, 0)], targets)
    return Calibration(
        np.array([slope]), shift, loss, Tail(float(slope * knee + shift), float(extra / slope))
    )


def calibrate(margins: Sequence[np.ndarray], targets: Targets) -> Calibration:
    """The slopes, none negative, and the shift that give the blended `margins` the least log loss.

    For one model that is Platt scaling, or temperature scaling with more than two labels.
    """
    from scipy.optimize import minimize

    stacked = np.stack([part.ravel() for part in margins])
    answers = targets.dense()[:, targets.outputs]
    # Naive Bayes margins run to hundreds, an SVM's to about one.
    sizes = np.maximum(np.abs(stacked).mean(axis=1) / 1.5, 1)
    stacked /= sizes[:, None]
    texts, weights = max(len(targets), 1), targets.loss_weights()
    if targets.multilabel and answers.size >= _MANY_MARGINS:
        cells, stands_for = _thinned(stacked.sum(axis=0).reshape(answers.shape), answers)
        weights = stands_for * np.broadcast_to(weights, answers.shape).flat[cells]
        stacked, answers = stacked[:, cells], answers.ravel()[cells]
    log_loss = LogLoss(answers, weights, targets)

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, shift = point[:-1], point[-1]
        logits = np.einsum("m,mc->c", slopes.astype(np.float32), stacked) + np.float32(shift)
        loss, errors = log_loss(logits.reshape(answers.shape))
        log_ratio = np.log(slopes.sum() / USUAL_SLOPE)
        loss += _PRIOR_STRENGTH * (4 * log_ratio**2 + shift**2)
        by_slope = (
            np.einsum("mc,c->m", stacked, errors.ravel())
            + _PRIOR_STRENGTH * 8 * log_ratio / slopes.sum()
        )
        by_shift = errors.sum(dtype=np.float64) + _PRIOR_STRENGTH * 2 * shift
        return loss / texts, np.append(by_slope, by_shift) / texts

    start = np.append(np.full(len(margins), USUAL_SLOPE / len(margins)), 0)
    bounds = [(1e-3, None)] * len(margins) + [(None, None)]
    with one_blas_thread():
        found = minimize(objective, start, jac=True, bounds=bounds, options={"ftol": 1e-6})
    shift = 0.0 if targets.is_softmax else float(found.x[-1])
    return Calibration(found.x[:-1] / sizes, shift, found.fun)


def _thinned(margins: np.ndarray, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat places of the margins to fit on, and how many each of them stands for."""
    sample = margins[::_SAMPLED_TEXT]
    plausible = (margins > np.percentile(sample, _CLEARLY_WRONG_PERCENTILE)) | answers
    kept = plausible.copy()
    kept[::_SAMPLED_TEXT] = True
    weights = np.where(plausible[kept], 1, len(margins) / len(sample)).astype(np.float32)
    return np.flatnonzero(kept), weights


@kernel
def _both_sides(margins: np.ndarray) -> np.ndarray:
    scores = np.empty((len(margins), 2), margins.dtype)
    for text in range(len(margins)):
        scores[text, 0] = 1 / (1 + np.exp(margins[text, 0]))
        scores[text, 1] = 1 / (1 + np.exp(-margins[text, 0]))
    return scores
