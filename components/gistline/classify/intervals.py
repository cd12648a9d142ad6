"""Confidence intervals."""

import numpy as np

_Z = 1.96
_CROSS_VALIDATION_VARIANCE = 1.7
"""A cross-validated accuracy's squared error over a test set's. See docs/benchmarks.md."""


def wilson_interval(
    share: np.ndarray | float, trials: np.ndarray | float, z: float = _Z
) -> np.ndarray:
    """The ends of a share's 95% interval, which holds up for few trials and near 0 or 1."""
    slack = z**2 / trials
    centre = (share + slack / 2) / (1 + slack)
    reach = np.sqrt(slack * share * (1 - share) + slack**2 / 4) / (1 + slack)
    return np.array([np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1)])


def cross_validation_interval(accuracy: float, texts: int) -> tuple[float, float]:
    """Wilson's interval, widened because the folds' models overlap, and none is the final one."""
    low, high = wilson_interval(accuracy, texts / _CROSS_VALIDATION_VARIANCE).tolist()
    return low, high


def paired_difference_interval(gains: int, losses: int, texts: int) -> tuple[float, float]:
    """The 95% interval of (gains − losses) / texts, when two models answer the same texts.

    It is the adjusted Wald interval of Bonett and Price (2012), which adds one to each count.
    """
    gained, lost = (gains + 1) / (texts + 2), (losses + 1) / (texts + 2)
    reach = _Z * ((gained + lost - (gained - lost) ** 2) / (texts + 2)) ** 0.5
    return max(gained - lost - reach, -1.0), min(gained - lost + reach, 1.0)
