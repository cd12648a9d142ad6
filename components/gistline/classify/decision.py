"""Probabilities to predicted labels. Thresholds live here, so the scores stay calibrated."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from gistline.classify.label_sets import SetCalibration
from gistline.classify.metrics import f_score
from gistline.classify.targets import Targets
from gistline.data.phrases import listed
from gistline.errors import GistlineError
from gistline.saving import require

# A label gets its own threshold only if the largest outnumbers it this many times, and the highest
# score misses most of its texts. Ordinary skew is left alone.
_RARITY = 15
_POOR_RECALL = 0.5
# The accuracy that finding the rarer of two labels may cost. With many labels it is next to none.
_AFFORDABLE = 0.01
_CLEAR_GAIN = 0.1
_LOWEST_MULTILABEL_THRESHOLD = 0.05


@dataclass(frozen=True)
class Decision:
    """The labels, and the rule that picks among them."""

    labels: tuple[str, ...]
    multilabel: bool
    thresholds: dict[str, float] = field(default_factory=dict)
    """A label is predicted from this score up. Multi-label data has 0.5 for the others."""
    at_least_one: bool = True
    """Whether the best label is predicted when none reaches its threshold."""
    whole_set: SetCalibration | None = None
    """Gives the confidence in a set of labels. Without it, that is the lowest of their scores."""

    def choose(self, scores: np.ndarray) -> np.ndarray:
        """Texts × labels: whether the label is predicted."""
        rows, leading = np.arange(len(scores)), scores.argmax(axis=1)
        if self.multilabel:
            chosen = scores >= self._limits
            chosen[rows, leading] |= self.at_least_one & ~chosen.any(axis=1)
            return chosen
        if self.thresholds:
            excess = scores / self._limits
            leading = np.where(excess.max(axis=1) >= 1, excess.argmax(axis=1), leading)
        chosen = np.zeros(scores.shape, bool)
        chosen[rows, leading] = True
        return chosen

    def leading_label(self, scores: np.ndarray) -> str:
        """Of one text: its best predicted label or, if none is predicted, its best label."""
        return self.labels[(scores + self.choose(scores)).argmax()]

    def certainty(self, scores: np.ndarray) -> np.ndarray:
        """Each text's best score or, if no label is an answer too, how surely there is none."""
        best = scores.max(axis=1)
        return best if self.at_least_one else np.maximum(best, 1 - best)

    def name(self, chosen: np.ndarray) -> list[list[str]]:
        """The labels of each row of `chosen`."""
        names: list[list[str]] = [[] for _ in chosen]
        rows, columns = np.divmod(np.flatnonzero(chosen), len(self.labels))
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            names[row].append(self.labels[column])
        return names

    def output_of(self, label: str) -> tuple[int, int]:
        """Which margin scores `label`, and with which sign."""
        if label not in self.labels:
            raise GistlineError(
                f'The model has no label "{label}". It has {listed(self.labels, 30)}.'
            )
        if len(self.labels) == 2 and not self.multilabel:
            return 0, 1 if label == self.labels[1] else -1
        return self.labels.index(label), 1

    def to_state(self) -> dict[str, Any]:
        return asdict(self) | {"thresholds": list(self.thresholds.items())}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        labels, thresholds = tuple(state["labels"]), dict(state["thresholds"])
        fewest = 1 if state["multilabel"] else 2
        require(len(set(labels)) == len(labels) >= fewest, "labels")
        require(all(0 < threshold <= 1 for threshold in thresholds.values()), "thresholds")
        whole_set = SetCalibration(*state["whole_set"]) if state.get("whole_set") else None
        require(np.isfinite(whole_set or ()).all(), "calibration")
        return cls(labels, state["multilabel"], thresholds, bool(state["at_least_one"]), whole_set)

    @cached_property
    def _limits(self) -> np.ndarray:
        usual = 0.5 if self.multilabel else np.inf
        return np.array([self.thresholds.get(label, usual) for label in self.labels], np.float32)


def learn_decision(scores: np.ndarray, targets: Targets) -> Decision:
    """Set the thresholds on held-out `scores`."""
    right = targets.dense()
    if not targets.multilabel:
        return Decision(targets.labels, False, _rare_thresholds(scores, right, targets.labels))
    at_least_one = bool((right | ~targets.known()).any(axis=1).mean() > 0.99)
    raised = np.where(at_least_one & (scores == scores.max(axis=1, keepdims=True)), 1, scores)
    raised = raised * targets.known()  # An unknown answer is neither a hit nor a false alarm.
    # One threshold for all: on calibrated scores, that is what maximizes micro-F1.
    candidates = np.geomspace(_LOWEST_MULTILABEL_THRESHOLD, 0.5, 40)
    possible = raised >= candidates[0]
    f1 = _f_score(raised[possible] >= candidates[:, None], right[possible], right.sum(), beta=1)
    thresholds = dict.fromkeys(targets.labels, _best_of(candidates, f1))
    decision = Decision(targets.labels, True, thresholds, at_least_one)
    whole_set = SetCalibration.learn(scores, decision.choose(scores), right, targets.known())
    return replace(decision, whole_set=whole_set)


def _rare_thresholds(
    scores: np.ndarray, right: np.ndarray, labels: tuple[str, ...]
) -> dict[str, float]:
    """Each is the affordable one with the best F2, which counts a miss worse than a false alarm."""
    sizes, leading, thresholds = right.sum(axis=0), scores.argmax(axis=1), {}
    was_right = right[np.arange(len(right)), leading]
    affordable = _AFFORDABLE * len(right) / (len(labels) - 1) ** 2
    for label in np.flatnonzero((sizes > 1) & (sizes * _RARITY <= sizes.max())):
        predicted, has_label = leading == label, right[:, label]
        candidates = np.geomspace(2 * sizes[label] / len(right), 0.5, 40)
        reached = (scores[:, label] >= candidates[:, None]) | predicted
        costs = (reached & was_right).sum(axis=1) - (reached & has_label).sum(axis=1)
        gains = _f_score(reached, has_label, sizes[label], beta=2)
        gains = (gains - _f_score(predicted, has_label, sizes[label], beta=2)) * (
            costs <= affordable
        )
        if predicted[has_label].mean() < _POOR_RECALL and gains.max() >= _CLEAR_GAIN:
            thresholds[labels[label]] = _best_of(candidates, gains)
    return thresholds


def _f_score(predicted: np.ndarray, right: np.ndarray, positives: int, beta: int) -> np.ndarray:
    """Along the last axis of `predicted`."""
    return f_score((predicted & right).sum(axis=-1), positives, predicted.sum(axis=-1), beta)


def _best_of(candidates: np.ndarray, merits: np.ndarray) -> float:
    """Of equally good thresholds, the middle one."""
    return float(f"{np.median(candidates[merits == merits.max()]):.3g}")
