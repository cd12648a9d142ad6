"""Probabilities to predicted labels. Thresholds live here, so the scores stay calibrated."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from gistline.classify.truth import Truth
from gistline.saving import require

# A label gets its own threshold only if the largest outnumbers it this many times, the highest
# score misses most of its texts, and a threshold clearly helps. Ordinary skew is left alone.
_RARITY = 15
_POOR_RECALL = 0.5
_CLEAR_F1_GAIN = 0.1


@dataclass(frozen=True)
class Decision:
    labels: tuple[str, ...]
    multilabel: bool
    thresholds: dict[str, float] = field(default_factory=dict)
    """A label is predicted from this score up. Multi-label data has 0.5 for the others."""
    at_least_one: bool = True
    """Whether the best label is predicted when none reaches its threshold."""

    def choose(self, scores: np.ndarray) -> np.ndarray:
        """Texts × labels: whether the label is predicted."""
        usual = 0.5 if self.multilabel else np.inf
        excess = scores / np.array([self.thresholds.get(label, usual) for label in self.labels])
        reached = excess >= 1
        chosen = reached if self.multilabel else np.zeros_like(reached)
        has_any = reached.any(axis=1)
        leading = np.where(has_any, excess.argmax(axis=1), scores.argmax(axis=1))
        chosen[np.arange(len(scores)), leading] = has_any | self.at_least_one
        return chosen

    def name(self, chosen: np.ndarray) -> list[list[str]]:
        """The labels of each row of `chosen`."""
        names: list[list[str]] = [[] for _ in chosen]
        for row, column in np.argwhere(chosen).tolist():
            names[row].append(self.labels[column])
        return names

    def to_state(self) -> dict[str, Any]:
        return vars(self) | {"thresholds": list(self.thresholds.items())}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        labels, thresholds = tuple(state["labels"]), dict(state["thresholds"])
        require(all(0 < threshold <= 1 for threshold in thresholds.values()), "thresholds")
        return cls(labels, state["multilabel"], thresholds, state["at_least_one"])


def learn_decision(scores: np.ndarray, truth: Truth) -> Decision:
    """Set the thresholds on held-out `scores`."""
    right = truth.dense()
    if not truth.multilabel:
        return Decision(truth.labels, False, _rare_thresholds(scores, right, truth.labels))
    at_least_one = bool(right.any(axis=1).mean() > 0.99) if len(right) else False
    if at_least_one:
        scores = np.where(scores == scores.max(axis=1, keepdims=True), 1, scores)
    # One threshold for all: on calibrated scores, that is what maximizes micro-F1.
    threshold, _ = _best_f1(scores.ravel(), right.ravel(), 0.05)
    return Decision(truth.labels, True, dict.fromkeys(truth.labels, threshold), at_least_one)


def _rare_thresholds(
    scores: np.ndarray, right: np.ndarray, labels: tuple[str, ...]
) -> dict[str, float]:
    sizes, leading, thresholds = right.sum(axis=0), scores.argmax(axis=1), {}
    for label in np.flatnonzero((sizes > 1) & (sizes * _RARITY <= sizes.max())):
        predicted = leading == label
        hits = (predicted & right[:, label]).sum()
        threshold, f1 = _best_f1(scores[:, label], right[:, label], 2 * sizes[label] / len(right))
        gain = f1 - 2 * hits / (predicted.sum() + sizes[label])
        if hits < _POOR_RECALL * sizes[label] and gain >= _CLEAR_F1_GAIN:
            thresholds[labels[label]] = threshold
    return thresholds


def _best_f1(scores: np.ndarray, right: np.ndarray, lowest: float) -> tuple[float, float]:
    """The threshold from `lowest` to 0.5 with the best F1, and that F1. Of ties, the middle one."""
    possible = scores >= lowest
    candidates = np.geomspace(lowest, 0.5, 40)
    reached = scores[possible] >= candidates[:, None]
    f1 = 2 * (reached & right[possible]).sum(axis=1) / (reached.sum(axis=1) + max(right.sum(), 1))
    return float(f"{np.median(candidates[f1 == f1.max()]):.3g}"), float(f1.max())


def micro_f1(chosen: np.ndarray, right: np.ndarray) -> float:
    """Of two texts × labels matrices. With one label a text, this is the accuracy."""
    return float(2 * (chosen & right).sum() / max(chosen.sum() + right.sum(), 1))
