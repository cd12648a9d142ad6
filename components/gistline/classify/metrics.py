"""Scores predictions against the right labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_BINS = 15


def measure(gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]]) -> dict[str, Any]:
    """Each text has a list of labels on both sides. A label that only one side has is an error.

    Accuracy asks for a text's whole set of labels to be right.
    """
    from sklearn.metrics import precision_recall_fscore_support
    from sklearn.preprocessing import MultiLabelBinarizer

    labels = sorted({label for row in (*gold, *predicted) for label in row})
    # Two unused columns keep scikit-learn from reading a single label as two classes.
    binarizer = MultiLabelBinarizer(classes=[*labels, 0, 1], sparse_output=True)
    right, chosen = binarizer.fit_transform(gold), binarizer.transform(predicted)
    columns = precision_recall_fscore_support(right, chosen, zero_division=0)
    names = ("precision", "recall", "f1", "support")
    rows = zip(labels, *(column.tolist() for column in columns), strict=False)
    per_label = {label: dict(zip(names, values, strict=True)) for label, *values in rows}
    return {
        "accuracy": float(np.mean((right != chosen).getnnz(axis=1) == 0)),
        "macro_f1": float(columns[2][: len(labels)].sum() / max(len(labels), 1)),
        "micro_f1": 2 * right.multiply(chosen).nnz / max(right.nnz + chosen.nnz, 1),
        "per_label": per_label,
    }


def calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over 15 bins of equal width."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(confidence))
