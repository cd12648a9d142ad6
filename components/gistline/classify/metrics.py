"""Scores predictions against the right labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from gistline.classify.targets import Targets

SIGNIFICANT_Z = 1.96
_BINS = 15


def measure(gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]]) -> dict[str, Any]:
    """Each text has a list of labels on both sides. A label that only one side has is an error.

    Accuracy asks for a text's whole set of labels to be right.
    """
    # Counted here, because importing scikit-learn takes longer than scoring a small file.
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
        "macro_f1": sum(row["f1"] for row in per_label.values()) / max(len(per_label), 1),
        "micro_f1": float(f_score(hits.total(), support.total(), guesses.total())),
        "per_label": per_label,
    }


def micro_f1(chosen: np.ndarray, targets: Targets) -> float:
    """Of a texts × labels matrix of predictions. With one label a text, this is the accuracy."""
    right, chosen = targets.dense(), chosen & targets.known()
    return float(f_score((chosen & right).sum(), right.sum(), chosen.sum()))


def f_score(hits: Any, positives: Any, guesses: Any, beta: int = 1) -> np.ndarray:
    """From counts, or arrays of them. A miss weighs `beta` squared times a false alarm."""
    return (1 + beta**2) * hits / np.maximum(beta**2 * positives + guesses, 1)


def lead_over_chance(
    gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]]
) -> tuple[float, float]:
    """How far the hits exceed those of the same answers shuffled: as Cohen's kappa, and as z.

    The variance is exact for two exclusive labels, and errs on the large side for more.
    """
    support, guesses, texts = _tally(gold), _tally(predicted), len(gold)
    hits = _tally(map(set.intersection, map(set, gold), predicted)).total()
    shares = np.array([(support[label], guesses[label]) for label in support]) / texts
    expected = texts * shares.prod(axis=1).sum()
    variance = 2 * texts * (shares * (1 - shares)).prod(axis=1).sum()
    most = (support.total() + guesses.total()) / 2
    return (hits - expected) / max(most - expected, 1), (hits - expected) / max(variance, 1) ** 0.5


def calibration_bins(confidence: np.ndarray, is_right: np.ndarray) -> list[tuple[int, float, int]]:
    """For each of 15 equal bins that is filled: its texts, their mean confidence and their hits."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    members = (bins == number for number in np.unique(bins))
    return [(int(m.sum()), float(confidence[m].mean()), int(is_right[m].sum())) for m in members]


def calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over the `calibration_bins`."""
    bins = calibration_bins(confidence, is_right)
    return sum(abs(texts * mean - hits) for texts, mean, hits in bins) / len(confidence)


def _tally(rows: Iterable[Iterable[str]]) -> Counter[str]:
    return Counter(chain.from_iterable(rows))
