"""How likely it is that a text's whole set of predicted labels is right."""

from typing import NamedTuple, Self

import numpy as np

from gistline.classify.calibration import probabilities

_SMALLEST_CHANCE = 1e-6
_PRIOR_STRENGTH = 2.0
"""Pulls toward the plain product, which matters only with a few dozen held-out texts."""


class SetCalibration(NamedTuple):
    """confidence = sigmoid(slope × logit(product) + shift)

    The product multiplies the score of each chosen label and one less the score of each other.
    It would be exact if labels were independent; Platt scaling corrects it for how they are not.
    """

    slope: float = 1.0
    shift: float = 0.0

    @classmethod
    def learn(
        cls, scores: np.ndarray, chosen: np.ndarray, right: np.ndarray, known: np.ndarray
    ) -> Self:
        """Each is held-out texts × labels. An answer that is not `known` takes no part."""
        from scipy.optimize import minimize

        logits = _product_logits(np.where(known, scores, chosen), chosen).astype(np.float64)
        is_right = ((chosen == right) | ~known).all(axis=1)

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            scaled, departure = point[0] * logits + point[1], point - cls()
            errors = probabilities(scaled, multilabel=True) - is_right
            loss = np.logaddexp(0, scaled).sum() - scaled[is_right].sum()
            gradient = np.array([errors @ logits, errors.sum()]) + 2 * _PRIOR_STRENGTH * departure
            return loss + _PRIOR_STRENGTH * departure @ departure, gradient

        found = minimize(objective, cls(), jac=True, bounds=[(0.1, None), (None, None)])
        return cls(*found.x.tolist())

    def confidence(self, scores: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """For each text, the probability that `chosen` has all its labels and no others."""
        logits = self.slope * _product_logits(scores, chosen) + self.shift
        return probabilities(logits, multilabel=True)


def _product_logits(scores: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    product = np.where(chosen, scores, 1 - scores).prod(axis=1)
    product = product.clip(_SMALLEST_CHANCE, 1 - _SMALLEST_CHANCE)
    return np.log(product / (1 - product))
