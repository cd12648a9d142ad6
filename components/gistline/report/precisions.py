"""What `predict --precision` would keep."""

from typing import NamedTuple

from gistline.data.dataset import Dataset
from gistline.report.scores import Estimate
from gistline.runtime.evaluation import Evaluation, answer_labels
from gistline.runtime.model import Model

_PRECISIONS = (0.8, 0.9, 0.95, 0.99)


class PrecisionRow(NamedTuple):
    """One value of `--precision`. If the model cannot reach it, the other fields are None."""

    asked: float
    cut_off: float | None = None
    kept: float | None = None
    """The share of the texts that keep a label."""
    right: Estimate | None = None
    """The share of the kept labels that are right. None for the figures of training."""


def precision_rows(model: Model, dataset: Dataset, scores: Evaluation | None) -> list[PrecisionRow]:
    """The cut-offs that training chose, tried on the labelled `dataset` that has these `scores`.

    Without scores, `kept` is what training measured on the texts that it held out.
    """
    if not (model.classifier and model.classifier.readout.precisions):
        return []
    return [_row(model, dataset, scores, asked) for asked in _PRECISIONS]


def _row(model: Model, dataset: Dataset, scores: Evaluation | None, asked: float) -> PrecisionRow:
    if not (cut_off := model.cut_off(asked)):
        return PrecisionRow(asked)
    if not (scores and (policy := model.policy(precision=asked))):
        return PrecisionRow(asked, cut_off.score, cut_off.kept)
    answers = policy.decide(dataset.texts, scores.prediction.scores, scores.prediction.familiarity)
    kept = list(map(answer_labels, answers.predicted))
    # A label of which the data does not say whether it applies is in neither list of outcomes.
    outcomes = zip(kept, scores.outcomes.predicted, scores.outcomes.gold, strict=True)
    hits = [
        label in gold for labels, judged, gold in outcomes for label in labels if label in judged
    ]
    right = Estimate.of(sum(hits), len(hits)) if hits else None
    return PrecisionRow(asked, cut_off.score, sum(map(bool, kept)) / len(kept), right)
