"""The results for many texts, and how labels are decided from their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from math import isnan
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gistline.classify.decision import Decision
from gistline.classify.ratings import rating_scale
from gistline.errors import MissingPart
from gistline.models.topics.model import NO_TOPIC
from gistline.runtime.doubt import USUAL_CERTAINTY, doubt_of

if TYPE_CHECKING:
    import pandas

_DECIMALS = 6


@dataclass(frozen=True)
class Prediction:
    """Without a classifier or a topic tagger, its matrix has no columns and its lists hold None."""

    labels: list[str]
    scores: np.ndarray
    """Texts × labels: calibrated probabilities."""
    predicted: list[Any]
    """A label a text, or a list for multi-label data. None where the model abstains."""
    confidence: np.ndarray
    """The probability that `predicted` is right. 0 for a text with no known word."""
    topic_names: list[str]
    topics: np.ndarray
    """Texts × topics: shares that sum to one."""
    topic: list[str | None]
    """The leading topic's name, or None for a text that fits no topic."""
    doubt: list[str | None]
    """Why a person should look at a text: "blank", "unfamiliar" or "unsure". Mostly None."""
    familiarity: np.ndarray
    """From 0 to 1: how much each text is like the training texts."""
    suggested: list[Any] | None = None
    """With a cut-off, the guess for each text on which the model abstains."""
    expected: np.ndarray | None = None
    """If the labels are ratings, their mean weighted by the scores. NaN for an unreadable text."""

    def columns(self, scores: bool = False) -> dict[str, list[Any]]:
        """The columns that `gistline predict` adds to its input.

        scores: Also "score:LABEL" for each label and "topic:NAME" for each topic's share.
        """
        columns: dict[str, list[Any]] = {}
        if self.labels:
            columns = {"predicted": self.predicted, "confidence": _rounded(self.confidence)}
            if self.expected is not None:
                columns["expected"] = [None if isnan(x) else x for x in _rounded(self.expected)]
            columns["doubt"] = self.doubt
            if self.suggested is not None:
                columns["suggested"] = self.suggested
        if self.topic_names:
            columns["topic"] = self.topic
        if scores:
            names = [f"score:{label}" for label in self.labels]
            names += [f"topic:{name}" for name in self.topic_names]
            columns.update(
                zip(names, _rounded(np.hstack([self.scores, self.topics]).T), strict=True)
            )
        return columns

    def rows(self, scores: bool = False) -> list[dict[str, Any]]:
        """`columns`, as a dict for each text."""
        columns = self.columns(scores)
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_frame(self, scores: bool = False, index: Any = None) -> "pandas.DataFrame":
        """`columns`, as a pandas data frame. To join it to another, pass that one's `index`."""
        if find_spec("pandas") is None:
            raise MissingPart("A data frame needs pandas. Run pip install pandas, or use rows().")
        import pandas

        return pandas.DataFrame(self.columns(scores), index)


class Scores(NamedTuple):
    """What the classifier and the topic model make of some texts, before anything is decided."""

    labels: np.ndarray
    familiarity: np.ndarray
    topics: np.ndarray
    leading_topics: np.ndarray

    @staticmethod
    def blank(texts: int, labels: int, topics: int) -> "Scores":
        """The scores of texts of which nothing is known, ready to be filled in."""
        by_label, by_topic = (np.zeros((texts, width), np.float32) for width in (labels, topics))
        return Scores(by_label, np.zeros(texts, np.float32), by_topic, np.full(texts, NO_TOPIC))


@dataclass(frozen=True)
class Policy:
    """When a model answers, and when it leaves a text to a person."""

    decision: Decision
    least_familiar: float = 0.0
    cut_off: float | None = None
    """A label that scores less is withheld."""
    withholds_unfamiliar: bool = False

    def decide(
        self, texts: Sequence[str], scores: np.ndarray, familiarity: np.ndarray
    ) -> "Answers":
        """A text with no known word gets no label, whatever the policy."""
        decision, is_known = self.decision, familiarity > 0
        chosen, is_unfamiliar = decision.choose(scores), familiarity < self.least_familiar
        abstains = ~is_known | (is_unfamiliar & self.withholds_unfamiliar)
        if self.cut_off is None:
            is_unsure = decision.certainty(scores) < USUAL_CERTAINTY
        else:
            sure = chosen & (scores >= self.cut_off)
            is_unsure = chosen.any(axis=1) & ~sure.any(axis=1)
            abstains |= is_unsure
            chosen = np.where(abstains[:, None], chosen, sure)
        predicted, confidence = _named(decision, scores, chosen)
        suggested: list[Any] = [None] * len(predicted)
        for row in abstains.nonzero()[0].tolist():
            predicted[row], suggested[row] = None, predicted[row] if is_known[row] else None
        doubts: list[str | None] = [None] * len(predicted)
        rows = (abstains | is_unfamiliar | is_unsure).nonzero()[0]
        for row, value, unsure in zip(
            rows.tolist(), familiarity[rows].tolist(), is_unsure[rows].tolist(), strict=True
        ):
            doubts[row] = doubt_of(not texts[row].strip(), value, self.least_familiar, unsure)
        return Answers(predicted, confidence * is_known, doubts, suggested)


class Answers(NamedTuple):
    """The fields of `Prediction` that a `Policy` decides."""

    predicted: list[Any]
    confidence: np.ndarray
    doubt: list[str | None]
    suggested: list[Any]

    @staticmethod
    def blank(texts: int) -> "Answers":
        """The answers of a model without a classifier, ready to be filled in."""
        confidence = np.full(texts, np.nan, np.float32)
        return Answers([None] * texts, confidence, [None] * texts, [None] * texts)


def prediction_of(
    policy: Policy | None, scores: Scores, answers: Answers, topic_names: list[str]
) -> Prediction:
    """Put the parts together. Without a classifier there is no `policy`."""
    labels, expected = list(policy.decision.labels if policy else ()), None
    if policy and (ratings := rating_scale(labels, policy.decision.multilabel)) is not None:
        expected = np.where(scores.familiarity > 0, (scores.labels * ratings).sum(axis=1), np.nan)
    return Prediction(
        labels=labels,
        scores=scores.labels,
        predicted=answers.predicted,
        confidence=answers.confidence,
        topic_names=topic_names,
        topics=scores.topics,
        topic=np.array([*topic_names, None], object)[scores.leading_topics].tolist(),
        doubt=answers.doubt,
        familiarity=scores.familiarity,
        suggested=answers.suggested if policy and policy.cut_off is not None else None,
        expected=expected,
    )


def _named(
    decision: Decision, scores: np.ndarray, chosen: np.ndarray
) -> tuple[list[Any], np.ndarray]:
    """The `chosen` labels by name, and the confidence in them."""
    if not decision.multilabel:
        columns = chosen.argmax(axis=1)
        names = list(map(decision.labels.__getitem__, columns.tolist()))
        return names, scores[np.arange(len(columns)), columns]
    if decision.whole_set:
        return decision.name(chosen), decision.whole_set.confidence(scores, chosen)
    confidence = scores.min(axis=1, where=chosen, initial=1)
    without = ~chosen.any(axis=1)
    confidence[without] = 1 - scores[without].max(axis=1)
    return decision.name(chosen), confidence


def _rounded(values: np.ndarray) -> list[Any]:
    return values.astype(np.float64).round(_DECIMALS).tolist()
