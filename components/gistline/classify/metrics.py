"""Scores predictions against the right labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

_BINS = 15


def measure(gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]]) -> dict[str, Any]:
    """Each text has a list of labels on both sides. A label that only one side has is an error.

    Accuracy asks for a text's whole set of labels to be right.
    """
    # Counted here, because importing scikit-learn takes longer than training a small model.
    right, chosen = list(map(set, gold)), list(map(set, predicted))
    support, guesses = _tally(right), _tally(chosen)
    hits = _tally(map(set.intersection, right, chosen))
    per_label = {
        label: {
            "precision": hits[label] / max(guesses[label], 1),
            "recall": hits[label] / max(support[label], 1),
            "f1": float(f_score(hits[label], support[label], guesses[label])),
            "support": support[label],
        }
        for label in sorted(support | guesses)
    }
    return {
        "accuracy": sum(map(set.__eq__, right, chosen)) / max(len(right), 1),
        "macro_f1": sum(own["f1"] for own in per_label.values()) / max(len(per_label), 1),
        "micro_f1": float(f_score(hits.total(), support.total(), guesses.total())),
        "per_label": per_label,
    }


def micro_f1(chosen: np.ndarray, right: np.ndarray) -> float:
    """Of two texts × labels matrices. With one label a text, this is the accuracy."""
    return float(f_score((chosen & right).sum(), right.sum(), chosen.sum()))


def f_score(hits: Any, positives: Any, guesses: Any, beta: int = 1) -> np.ndarray:
    """From counts, or arrays of them. A miss weighs `beta` squared times a false alarm."""
    return (1 + beta**2) * hits / np.maximum(beta**2 * positives + guesses, 1)


def calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over 15 bins of equal width."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(confidence))


def _tally(rows: Iterable[set[str]]) -> Counter[str]:
    return Counter(chain.from_iterable(rows))
