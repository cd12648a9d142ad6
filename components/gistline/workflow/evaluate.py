"""Scores a pipeline against known labels."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language

from gistline.classify.decision import Decision
from gistline.classify.intervals import wilson_interval
from gistline.classify.metrics import calibration_error, measure
from gistline.data.dataset import Dataset
from gistline.data.labels import merge_spellings
from gistline.data.phrases import listed
from gistline.errors import GistlineError
from gistline.workflow.predict import Prediction, decision_of, predict

logger = logging.getLogger("gistline")


class Baseline(NamedTuple):
    """The scores of always answering with the commonest label."""

    label: str
    accuracy: float
    macro_f1: float
    micro_f1: float


class Mistake(NamedTuple):
    row: int | str
    text: str
    labels: list[str]
    predicted: list[str]
    confidence: float


@dataclass(frozen=True)
class Evaluation:
    """Scores run from 0 to 1. Unlabelled rows take no part in them."""

    texts: int
    multilabel: bool
    accuracy: float
    """The share of texts whose whole set of labels is right."""
    accuracy_interval: tuple[float, float]
    """Wilson's 95% interval."""
    macro_f1: float
    micro_f1: float
    per_label: dict[str, dict[str, float]]
    """Each label's precision, recall, f1 and support."""
    baseline: Baseline
    confusion: dict[str, dict[str, int]]
    """Right label → predicted label → count, without the zeros. Empty for multi-label data."""
    calibration_error: float
    thresholds: dict[str, float]
    misclassified: list[Mistake]
    """The most confident first."""
    prediction: Prediction
    """For every row that was given, labelled or not."""

    def to_json(self, *, misclassified: bool = True) -> dict[str, Any]:
        """Without the misclassified rows it holds no text, so it may be saved with a pipeline."""
        values = vars(self) | {
            "accuracy_interval": list(self.accuracy_interval),
            "baseline": self.baseline._asdict(),
        }
        del values["prediction"], values["misclassified"]
        if misclassified:
            values["misclassified"] = [mistake._asdict() for mistake in self.misclassified]
        return values


def evaluate(nlp: Language, texts: Iterable[Any], labels: Iterable[Any]) -> Evaluation:
    """Score `nlp` on texts that it was not trained on. A label that it lacks is always an error."""
    dataset = Dataset.from_values(texts, labels, any_values=True)
    dataset.labels = merge_spellings(dataset.labels, dataset.notes, _need_decision(nlp).labels)
    for note in dataset.notes:
        logger.warning(note)
    return evaluate_dataset(nlp, dataset)


def evaluate_dataset(
    nlp: Language, dataset: Dataset, prediction: Prediction | None = None
) -> Evaluation:
    """As `evaluate`. A `prediction` for all of `dataset.texts` saves scoring them again."""
    decision = _need_decision(nlp)
    _check_labels(dataset, decision)
    prediction = prediction or predict(nlp, dataset.texts)
    rows = [row for row, labels in enumerate(dataset.labels) if labels is not None]
    gold = [sorted(labels) for labels in dataset.labels if labels is not None]
    predicted = [_as_labels(prediction.predicted[row]) for row in rows]
    confidence = prediction.confidence[rows].astype(np.float64)
    is_right = np.array([right == chosen for right, chosen in zip(gold, predicted, strict=True)])
    multilabel = decision.multilabel or dataset.multilabel
    mistakes = [
        Mistake(
            dataset.rows[rows[at]], dataset.texts[rows[at]], gold[at], predicted[at], confidence[at]
        )
        for at in np.argsort(-confidence, kind="stable")
        if not is_right[at]
    ]
    return Evaluation(
        texts=len(rows),
        multilabel=multilabel,
        accuracy_interval=tuple(wilson_interval(is_right.mean(), len(rows)).tolist()),
        baseline=_baseline(gold),
        confusion={} if multilabel else _confusion(gold, predicted),
        calibration_error=(
            _multilabel_calibration_error(prediction.scores[rows], prediction.labels, gold)
            if decision.multilabel
            else calibration_error(confidence, is_right)
        ),
        thresholds=dict(decision.thresholds),
        misclassified=mistakes,
        prediction=prediction,
        **measure(gold, predicted),
    )


def _need_decision(nlp: Language) -> Decision:
    decision = decision_of(nlp)
    if decision is None:
        raise GistlineError("This pipeline has no classifier to score. Train it on labelled texts.")
    return decision


def _check_labels(dataset: Dataset, decision: Decision) -> None:
    found, known = dataset.label_counts(), set(decision.labels)
    unknown = [label for label in found if label not in known]
    if not found:
        raise GistlineError("No text has a label to score against. Choose a column with --label.")
    if len(unknown) == len(found):
        raise GistlineError(
            f"The data's labels are {listed(found)}, but the pipeline's are "
            f"{listed(decision.labels)}. Choose another --label, or rename them with --map."
        )
    if unknown:
        logger.warning("Unknown to the pipeline, so always an error: %s.", listed(unknown))


def _as_labels(predicted: str | list[str] | None) -> list[str]:
    return [predicted] if isinstance(predicted, str) else sorted(predicted or ())


def _baseline(gold: list[list[str]]) -> Baseline:
    counts = Counter(label for labels in gold for label in labels)
    label = max(sorted(counts), key=counts.__getitem__)
    scores = measure(gold, [[label]] * len(gold))
    return Baseline(label, scores["accuracy"], scores["macro_f1"], scores["micro_f1"])


def _confusion(gold: list[list[str]], predicted: list[list[str]]) -> dict[str, dict[str, int]]:
    pairs = Counter(
        (right, chosen)
        for (right,), labels in zip(gold, predicted, strict=True)
        for chosen in labels
    )
    confusion: dict[str, dict[str, int]] = {}
    for (right, chosen), count in sorted(pairs.items()):
        confusion.setdefault(right, {})[chosen] = count
    return confusion


def _multilabel_calibration_error(
    scores: np.ndarray, labels: list[str], gold: list[list[str]]
) -> float:
    """Over each text's leading label: the countless scores near zero would hide any error."""
    leading = scores.argmax(axis=1).tolist()
    is_right = [labels[column] in right for column, right in zip(leading, gold, strict=True)]
    return calibration_error(scores.max(axis=1).astype(np.float64), np.array(is_right))
