"""What the report adds to an evaluation: intervals, calibration, and accuracy by confidence."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gistline.classify.intervals import wilson_interval
from gistline.classify.metrics import calibration_bins
from gistline.classify.targets import indicators
from gistline.data.dataset import Dataset
from gistline.runtime.evaluation import Evaluation
from gistline.runtime.model import Model
from gistline.workflow.evaluate import evaluate_dataset

_RESAMPLES = 400
_CUTOFFS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_CURVE_POINTS = 100

LabelSets = list[list[str]]


class Estimate(NamedTuple):
    """A score and its 95% interval."""

    value: float
    low: float
    high: float

    @staticmethod
    def of(successes: int, trials: int) -> "Estimate":
        """A share, with Wilson's interval."""
        return Estimate(successes / trials, *wilson_interval(successes / trials, trials).tolist())


class LabelScores(NamedTuple):
    """A row of the table by label."""

    label: str
    texts: int
    precision: Estimate | None
    """None for a label that was never predicted."""
    recall: Estimate | None
    f1: float


class MixUp(NamedTuple):
    """A label that was missed, and one that was given in its place. Either may be None."""

    missed: str | None
    given: str | None
    texts: int


class Kept(NamedTuple):
    """The texts on which the model is at least `cutoff` sure."""

    cutoff: float
    share: float
    accuracy: Estimate


@dataclass(frozen=True)
class Scores:
    """An evaluation, and the figures that the report derives from it."""

    evaluation: Evaluation
    accuracy: Estimate
    macro_f1: Estimate
    micro_f1: Estimate
    labels: list[LabelScores]
    """The weakest first, and last those that no text has."""
    mix_ups: list[MixUp]
    """The commonest first."""
    calibration: list[tuple[float, Estimate]]
    """For each band of confidence, its mean and the accuracy in it."""
    cutoffs: list[Kept]
    curve: list[Kept]


def measure_scores(model: Model, dataset: Dataset) -> Scores:
    """Evaluate the labelled rows, and work out how far each score can be trusted."""
    evaluation = evaluate_dataset(model, dataset.labelled())
    gold, chosen, is_right, confidence = evaluation.outcomes
    calibration = [
        (mean, Estimate.of(hits, texts))
        for texts, mean, hits in calibration_bins(confidence, is_right)
    ]
    macro, micro = _resampled_f1(gold, chosen)
    steps = np.quantile(confidence, np.arange(_CURVE_POINTS) / _CURVE_POINTS, method="lower")
    return Scores(
        evaluation,
        accuracy=Estimate(evaluation.accuracy, *evaluation.accuracy_interval),
        macro_f1=_with_interval(evaluation.macro_f1, macro),
        micro_f1=_with_interval(evaluation.micro_f1, micro),
        labels=_by_label(evaluation, chosen),
        mix_ups=_mix_ups(gold, chosen),
        calibration=calibration,
        cutoffs=_kept(confidence, is_right, list(_CUTOFFS)),
        curve=_kept(confidence, is_right, steps.tolist()),
    )


def _by_label(evaluation: Evaluation, chosen: LabelSets) -> list[LabelScores]:
    predictions = Counter(label for row in chosen for label in row)
    rows = []
    for label, row in evaluation.per_label.items():
        texts = int(row["support"])
        hits = round(row["recall"] * texts)
        precision = Estimate.of(hits, predictions[label]) if predictions[label] else None
        recall = Estimate.of(hits, texts) if texts else None
        rows.append(LabelScores(label, texts, precision, recall, row["f1"]))
    return sorted(rows, key=lambda row: (not row.texts, row.f1, -row.texts))


def _mix_ups(gold: LabelSets, chosen: LabelSets) -> list[MixUp]:
    nothing: list[Any] = [None]
    pairs = Counter(
        (missed, given)
        for right, answer in zip(gold, chosen, strict=True)
        if right != answer
        for missed in sorted({*right} - {*answer}) or nothing
        for given in sorted({*answer} - {*right}) or nothing
    )
    return [MixUp(*pair, texts) for pair, texts in pairs.most_common()]


def _resampled_f1(gold: LabelSets, chosen: LabelSets) -> tuple[np.ndarray, np.ndarray]:
    """Macro and micro F1 of bootstrap samples. Texts with one outcome are drawn together."""
    outcomes = Counter(zip(map(tuple, gold), map(tuple, chosen), strict=True))
    labels = sorted({label for outcome in outcomes for side in outcome for label in side})
    right, given = (indicators(side, labels).to_scipy() for side in zip(*outcomes, strict=True))
    chances = np.array(list(outcomes.values())) / len(gold)
    draws = np.random.default_rng(0).multinomial(len(gold), chances, _RESAMPLES)
    hits, totals = draws @ right.multiply(given), draws @ (right + given)
    by_label = 2 * hits / np.maximum(totals, 1)
    macro = by_label.sum(axis=1) / np.maximum((totals > 0).sum(axis=1), 1)
    return macro, 2 * hits.sum(axis=1) / np.maximum(totals.sum(axis=1), 1)


def _with_interval(value: float, resampled: np.ndarray) -> Estimate:
    # A sample may lack rare labels, which shifts its macro F1. So the interval has the width
    # of the samples' spread, and is centred on the measured value.
    low, middle, high = np.percentile(resampled, [2.5, 50, 97.5]).tolist()
    return Estimate(value, max(value + low - middle, 0), min(value + high - middle, 1))


def _kept(confidence: np.ndarray, is_right: np.ndarray, cutoffs: list[float]) -> list[Kept]:
    """Of ascending cutoffs that keep the same texts, the first."""
    rows: dict[int, Kept] = {}
    for cutoff in cutoffs:
        kept = is_right[confidence >= cutoff]
        if len(kept):
            accuracy = Estimate.of(int(kept.sum()), len(kept))
            rows.setdefault(len(kept), Kept(cutoff, len(kept) / len(is_right), accuracy))
    return list(rows.values())
