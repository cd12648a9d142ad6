"""What the report adds to an evaluation: intervals, calibration, and accuracy by confidence."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import MultiLabelBinarizer
from spacy.language import Language

from gistline.classify.intervals import wilson_interval
from gistline.data.dataset import Dataset
from gistline.workflow.evaluate import Evaluation, evaluate_dataset

_RESAMPLES = 400
_BINS = 10
_CUTOFFS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_CURVE_POINTS = 100

LabelSets = list[tuple[str, ...]]


class Estimate(NamedTuple):
    """A score and its 95% interval."""

    value: float
    low: float
    high: float

    @staticmethod
    def of(successes: int, trials: int) -> "Estimate":
        return Estimate(successes / trials, *wilson_interval(successes / trials, trials).tolist())


class LabelScores(NamedTuple):
    label: str
    texts: int
    precision: Estimate | None
    """None for a label that was never predicted."""
    recall: Estimate | None
    f1: float


class Kept(NamedTuple):
    """The texts on which the model is at least `cutoff` sure."""

    cutoff: float
    share: float
    accuracy: Estimate


@dataclass(frozen=True)
class Scores:
    evaluation: Evaluation
    accuracy: Estimate
    macro_f1: Estimate
    micro_f1: Estimate
    labels: list[LabelScores]
    """The weakest first, and last those that no text has."""
    confusions: list[tuple[str, str, int]]
    """The right label, another that was predicted, and how often; the commonest first."""
    calibration: list[tuple[float, Estimate]]
    """For each band of confidence, its mean and the accuracy in it."""
    cutoffs: list[Kept]
    curve: list[Kept]


def measure_scores(nlp: Language, dataset: Dataset) -> Scores:
    labelled = dataset.labelled()
    evaluation = evaluate_dataset(nlp, labelled)
    prediction = evaluation.prediction
    gold = [tuple(sorted(row or ())) for row in labelled.labels]
    chosen = [
        (own,) if isinstance(own, str) else tuple(sorted(own)) for own in prediction.predicted
    ]
    is_right = np.array([right == own for right, own in zip(gold, chosen, strict=True)])
    confidence = prediction.confidence
    if isinstance(prediction.predicted[0], list):
        # As in the evaluation's calibration error, each text's leading label is judged.
        leading = np.array(prediction.labels)[prediction.scores.argmax(axis=1)].tolist()
        hits = [label in right for label, right in zip(leading, gold, strict=True)]
        calibration = _calibration(prediction.scores.max(axis=1), np.array(hits))
    else:
        calibration = _calibration(confidence, is_right)
    macro, micro = _resampled_f1(gold, chosen)
    steps = np.quantile(confidence, np.arange(_CURVE_POINTS) / _CURVE_POINTS, method="lower")
    confusions = [
        (right, other, count)
        for right, row in evaluation.confusion.items()
        for other, count in row.items()
        if other != right
    ]
    return Scores(
        evaluation,
        accuracy=Estimate(evaluation.accuracy, *evaluation.accuracy_interval),
        macro_f1=_with_interval(evaluation.macro_f1, macro),
        micro_f1=_with_interval(evaluation.micro_f1, micro),
        labels=_by_label(evaluation, chosen),
        confusions=sorted(confusions, key=lambda confusion: -confusion[2]),
        calibration=calibration,
        cutoffs=_kept(confidence, is_right, list(_CUTOFFS)),
        curve=_kept(confidence, is_right, steps.tolist()),
    )


def _by_label(evaluation: Evaluation, chosen: LabelSets) -> list[LabelScores]:
    predictions = Counter(label for row in chosen for label in row)
    rows = []
    for label, own in evaluation.per_label.items():
        texts = int(own["support"])
        hits = round(own["recall"] * texts)
        precision = Estimate.of(hits, predictions[label]) if predictions[label] else None
        recall = Estimate.of(hits, texts) if texts else None
        rows.append(LabelScores(label, texts, precision, recall, own["f1"]))
    return sorted(rows, key=lambda row: (not row.texts, row.f1, -row.texts))


def _resampled_f1(gold: LabelSets, chosen: LabelSets) -> tuple[np.ndarray, np.ndarray]:
    """Macro and micro F1 of bootstrap samples. Texts with one outcome are drawn together."""
    outcomes = Counter(zip(gold, chosen, strict=True))
    binarizer = MultiLabelBinarizer(sparse_output=True).fit(right + own for right, own in outcomes)
    right, own = map(binarizer.transform, zip(*outcomes, strict=True))
    chances = np.array(list(outcomes.values())) / len(gold)
    draws = np.random.default_rng(0).multinomial(len(gold), chances, _RESAMPLES)
    hits, totals = draws @ right.multiply(own), draws @ (right + own)
    by_label = 2 * hits / np.maximum(totals, 1)
    macro = by_label.sum(axis=1) / np.maximum((totals > 0).sum(axis=1), 1)
    return macro, 2 * hits.sum(axis=1) / np.maximum(totals.sum(axis=1), 1)


def _with_interval(value: float, resampled: np.ndarray) -> Estimate:
    # Rare labels drop out of samples and shift their macro F1, so only their spread is used.
    low, middle, high = np.percentile(resampled, [2.5, 50, 97.5]).tolist()
    return Estimate(value, max(value + low - middle, 0), min(value + high - middle, 1))


def _calibration(confidence: np.ndarray, is_right: np.ndarray) -> list[tuple[float, Estimate]]:
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    bands = (bins == number for number in np.unique(bins))
    return [(float(confidence[band].mean()), _accuracy(is_right[band])) for band in bands]


def _kept(confidence: np.ndarray, is_right: np.ndarray, cutoffs: list[float]) -> list[Kept]:
    """Of ascending cutoffs that keep the same texts, the first."""
    rows: dict[int, Kept] = {}
    for cutoff in cutoffs:
        kept = is_right[confidence >= cutoff]
        if len(kept):
            rows.setdefault(len(kept), Kept(cutoff, len(kept) / len(is_right), _accuracy(kept)))
    return list(rows.values())


def _accuracy(is_right: np.ndarray) -> Estimate:
    return Estimate.of(int(is_right.sum()), len(is_right))
