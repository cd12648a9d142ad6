"""Labels that are numbers on a scale, such as stars."""

import re
from collections.abc import Sequence

import numpy as np

_NUMBER = re.compile(r"[+-]?[0-9]{1,6}(\.[0-9]+)?")
_FEWEST_RATINGS, _MOST_STEPS = 3, 10


def rating_scale(labels: Sequence[str], multilabel: bool = False) -> np.ndarray | None:
    """Each label's number if the labels are ratings, and otherwise None.

    Ratings are three or more different numbers on a scale of at most ten equal steps, of which
    some may be unused. That leaves out most numbers that only name classes, such as 0 to 76.
    """
    if multilabel or not all(map(_NUMBER.fullmatch, labels)):
        return None
    ratings = np.array([float(label) for label in labels])
    gaps = np.diff(np.unique(ratings))
    if len(gaps) + 1 < _FEWEST_RATINGS:
        return None
    steps = gaps / _step(ratings)
    is_scale = np.allclose(steps, steps.round()) and steps.round().sum() <= _MOST_STEPS
    return ratings if is_scale else None


def steps_apart(first: np.ndarray, second: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """How many steps of a `rating_scale` lie between the ratings of two arrays."""
    return np.round(np.abs(first - second) / _step(scale))


def _step(ratings: np.ndarray) -> float:
    gaps = np.diff(np.unique(ratings))
    return min(gaps.min(), 1) if gaps.sum() <= _MOST_STEPS else gaps.min()
