"""Scores predictions against known labels: for `train`, `evaluate`, the report and spaCy alike."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gistline.classify.decision import Decision
from gistline.classify.groups import GroupScore
from gistline.classify.intervals import wilson_interval
from gistline.classify.metrics import SIGNIFICANT_Z, calibration_error, lead_over_chance, measure
from gistline.classify.ratings import rating_scale, steps_apart
from gistline.data.dataset import Dataset
from gistline.runtime.prediction import Prediction


class Baseline(NamedTuple):
    """The scores of always answering with the commonest label."""

    label: str
    accuracy: float
    macro_f1: float
    micro_f1: float


class Mistake(NamedTuple):
    """A row whose predicted labels are not its right ones."""

    row: int | str
    text: str
    labels: list[str]
    predicted: list[str]
    confidence: float


class CurvePoint(NamedTuple):
    """A point of a learning curve: the accuracy of models that learned from this many texts."""

    texts: int
    accuracy: float


class RatingScores(NamedTuple):
    """Scores for labels that are numbers on a scale. The means are over the answered texts."""

    mean_error: float
    """The mean distance between the predicted rating and the right one."""
    within_one_step: float
    """The share of all texts whose predicted rating is the right one or next to it."""
    mean_label: float
    mean_expected: float
    """The mean of `Prediction.expected`, which estimates `mean_label`."""


class Outcomes(NamedTuple):
    """What the scores are counted from, with an item for each labelled row."""

    gold: list[list[str]]
    predicted: list[list[str]]
    is_right: np.ndarray
    confidence: np.ndarray


@dataclass(frozen=True)
class Evaluation:
    """Scores run from 0 to 1. Unlabelled rows and unknown answers take no part in them."""

    texts: int
    multilabel: bool
    accuracy: float
    """The share of texts whose whole set of labels is right. A text given no label is wrong."""
    accuracy_interval: tuple[float, float]
    """Wilson's 95% interval, which is widened after cross-validation."""
    macro_f1: float
    micro_f1: float
    per_label: dict[str, dict[str, float]]
    """Each label's precision, recall, f1 and support."""
    baseline: Baseline
    beats_guessing: bool
    """Whether the model is above chance beyond doubt, and above the baseline."""
    confusion: dict[str, dict[str, int]]
    """Right label → predicted label → count, without the zeros. Empty for multi-label data."""
    calibration_error: float
    """The mean gap between the confidence that `predict` gives and the accuracy."""
    thresholds: dict[str, float]
    misclassified: list[Mistake]
    """The most confident first."""
    prediction: Prediction
    """For every row that was given, labelled or not."""
    outcomes: Outcomes
    ratings: RatingScores | None = None
    groups: list[GroupScore] = field(default_factory=list)
    """With `by`, the accuracy in each group, the weakest first."""
    folds: int = 0
    """Of the cross-validation that gave the predictions, or 0 if one model gave them all."""
    learning_curve: list[CurvePoint] = field(default_factory=list)
    """Measured along with a cross-validation. The smallest training set comes first."""

    @property
    def gain_from_doubling(self) -> float | None:
        """The accuracy that each doubling of the training texts added, along the learning curve."""
        if not self.learning_curve:
            return None
        texts, accuracies = zip(*self.learning_curve, strict=True)
        return float(np.polyfit(np.log2(texts), accuracies, 1)[0])

    @staticmethod
    def of(dataset: Dataset, prediction: Prediction, decision: Decision) -> "Evaluation":
        """Score a prediction for every row of `dataset`, of which some must have a label."""
        rows = [row for row, labels in enumerate(dataset.labels) if labels is not None]
        outcomes = _outcomes(dataset, rows, prediction)
        gold, predicted, is_right, confidence = outcomes
        scores, baseline = measure(gold, predicted), _baseline(gold)
        multilabel = decision.multilabel or dataset.multilabel
        # A rare label's threshold gives up accuracy on purpose, to find what the baseline cannot.
        score = "macro_f1" if decision.thresholds and not multilabel else "micro_f1"
        is_above_chance = lead_over_chance(gold, predicted)[1] > SIGNIFICANT_Z
        mistakes = [
            Mistake(
                dataset.rows[rows[i]], dataset.texts[rows[i]], gold[i], predicted[i], confidence[i]
            )
            for i in np.argsort(-confidence, kind="stable")
            if not is_right[i]
        ]
        return Evaluation(
            texts=len(rows),
            multilabel=multilabel,
            accuracy_interval=tuple(wilson_interval(is_right.mean(), len(rows)).tolist()),
            baseline=baseline,
            beats_guessing=bool(is_above_chance and scores[score] > getattr(baseline, score)),
            confusion={} if multilabel else _confusion(gold, predicted),
            calibration_error=calibration_error(confidence, is_right),
            thresholds=dict(decision.thresholds),
            misclassified=mistakes,
            prediction=prediction,
            outcomes=outcomes,
            ratings=None if multilabel else _ratings(outcomes, prediction, rows),
            **scores,
        )

    def to_json(self, *, misclassified: bool = True) -> dict[str, Any]:
        """Without the misclassified rows it holds no text, so it may be saved with a pipeline."""
        values = vars(self) | {
            "accuracy_interval": list(self.accuracy_interval),
            "baseline": self.baseline._asdict(),
            "ratings": self.ratings and self.ratings._asdict(),
            "groups": [group._asdict() for group in self.groups],
            "learning_curve": [point._asdict() for point in self.learning_curve],
        }
        del values["prediction"], values["outcomes"], values["misclassified"]
        for key in ("ratings", "groups", "folds", "learning_curve"):
            if not values[key]:
                del values[key]
        if misclassified:
            values["misclassified"] = [mistake._asdict() for mistake in self.misclassified]
        return values


def answer_labels(answer: str | list[str] | None) -> list[str]:
    """An item of `Prediction.predicted` as a list, which is empty where the model abstains."""
    return [answer] if isinstance(answer, str) else answer or []


def _outcomes(dataset: Dataset, rows: list[int], found: Prediction) -> Outcomes:
    gold = [sorted(dataset.labels[row] or ()) for row in rows]
    unknown = [dataset.unknown_labels[row] if dataset.unknown_labels else () for row in rows]
    answers = (found.predicted[row] for row in rows)
    predicted = [
        sorted(set(answer_labels(answer)).difference(skipped))
        for answer, skipped in zip(answers, unknown, strict=True)
    ]
    is_right = np.array([right == chosen for right, chosen in zip(gold, predicted, strict=True)])
    return Outcomes(gold, predicted, is_right, found.confidence[rows].astype(np.float64))


def _ratings(outcomes: Outcomes, found: Prediction, rows: list[int]) -> RatingScores | None:
    """None unless the model's labels and the data's are ratings on one scale."""
    scale = rating_scale(sorted({*found.labels, *(label for (label,) in outcomes.gold)}))
    answered = [place for place, labels in enumerate(outcomes.predicted) if labels]
    if scale is None or found.expected is None or not answered:
        return None
    right, given = (
        np.array([float(side[place][0]) for place in answered])
        for side in (outcomes.gold, outcomes.predicted)
    )
    return RatingScores(
        mean_error=float(np.abs(given - right).mean()),
        within_one_step=float((steps_apart(given, right, scale) <= 1).sum() / len(rows)),
        mean_label=float(right.mean()),
        mean_expected=float(found.expected[rows][answered].mean()),
    )


def _baseline(gold: list[list[str]]) -> Baseline:
    counts = Counter(label for labels in gold for label in labels)
    label = max(sorted(counts), key=counts.__getitem__)
    scores = measure(gold, [[label]] * len(gold))
    return Baseline(label, scores["accuracy"], scores["macro_f1"], scores["micro_f1"])


def _confusion(gold: list[list[str]], predicted: list[list[str]]) -> dict[str, dict[str, int]]:
    rows = zip(gold, predicted, strict=True)
    pairs = Counter((right, chosen) for (right,), labels in rows for chosen in labels)
    confusion: dict[str, dict[str, int]] = {}
    for (right, chosen), count in sorted(pairs.items()):
        confusion.setdefault(right, {})[chosen] = count
    return confusion
