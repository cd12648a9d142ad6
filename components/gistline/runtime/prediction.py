"""The results for many texts, and how labels are decided from their scores."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gistline.classify.decision import Decision
from gistline.models.topics.model import NO_TOPIC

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
    """The score of the predicted label; of several, the lowest. 0 for a text with no known word."""
    topic_names: list[str]
    topics: np.ndarray
    """Texts × topics: shares that sum to one."""
    topic: list[str | None]
    """The leading topic's name, or None for a text with no known word."""

    def columns(self, scores: bool = False) -> dict[str, list[Any]]:
        """The columns that `gistline predict` adds to its input.

        scores: Also "score:LABEL" for each label and "topic:NAME" for each topic's share.
        """
        columns: dict[str, list[Any]] = {}
        if self.labels:
            columns = {"predicted": self.predicted, "confidence": _rounded(self.confidence)}
        if self.topic_names:
            columns["topic"] = self.topic
        if scores:
            names = [f"score:{label}" for label in self.labels]
            names += [f"topic:{name}" for name in self.topic_names]
            columns.update(
                zip(names, _rounded(np.hstack([self.scores, self.topics]).T), strict=True)
            )
        return columns


class Scores(NamedTuple):
    """What the classifier and the topic model make of some texts, before anything is decided."""

    labels: np.ndarray
    known_shares: np.ndarray
    topics: np.ndarray
    leading_topics: np.ndarray

    @staticmethod
    def blank(texts: int, labels: int, topics: int) -> "Scores":
        """The scores of texts of which nothing is known, ready to be filled in."""
        by_label, by_topic = (np.zeros((texts, width), np.float32) for width in (labels, topics))
        return Scores(by_label, np.zeros(texts, np.float32), by_topic, np.full(texts, NO_TOPIC))


def decide(
    decision: Decision, scores: np.ndarray, is_known: np.ndarray, min_confidence: float | None
) -> tuple[list[Any], np.ndarray]:
    """`Prediction.predicted` and `confidence`. A text with no known word gets no label."""
    chosen, abstains = decision.choose(scores), ~is_known
    if min_confidence:
        sure = chosen & (scores >= min_confidence)
        abstains |= chosen.any(axis=1) & ~sure.any(axis=1)
        chosen = np.where(abstains[:, None], chosen, sure)
    if decision.multilabel:
        predicted: list[Any] = decision.name(chosen)
        confidence = scores.min(axis=1, where=chosen, initial=1)
        without = ~chosen.any(axis=1)
        confidence[without] = 1 - scores[without].max(axis=1)
    else:
        columns = chosen.argmax(axis=1)
        predicted = np.array(decision.labels, object)[columns].tolist()
        confidence = scores[np.arange(len(columns)), columns]
    for row in np.flatnonzero(abstains).tolist():
        predicted[row] = None
    return predicted, confidence * is_known


def _rounded(values: np.ndarray) -> list[Any]:
    return values.astype(np.float64).round(_DECIMALS).tolist()
