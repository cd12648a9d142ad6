"""Scores many texts at once, on every core, without making Docs where it can."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.pipeline import TextCategorizer

from gistline.classify.decision import Decision
from gistline.data.dataset import as_texts
from gistline.errors import GistlineError
from gistline.models.topics.model import NO_TOPIC
from gistline.native.threads import in_parallel
from gistline.pipeline.extensions import KNOWN_SHARE
from gistline.pipeline.ngram_textcat import NgramTextcat
from gistline.pipeline.routes import needs_docs
from gistline.pipeline.textcat import Textcat
from gistline.pipeline.topic_tagger import TopicTagger
from gistline.text.batch import Batch
from gistline.text.corpus import batch_rows
from gistline.workflow.parts import find


@dataclass(frozen=True)
class Prediction:
    """Without a classifier or a topic tagger, its matrix has no columns and its lists hold None."""

    labels: list[str]
    scores: np.ndarray
    """Texts × labels: calibrated probabilities."""
    predicted: list[Any]
    """A label a text, or a list for multi-label data. None where the model abstains."""
    confidence: np.ndarray
    """The score of the predicted label; of several, the lowest."""
    topic_names: list[str]
    topics: np.ndarray
    """Texts × topics: shares that sum to one."""
    topic: list[str | None]
    """The leading topic's name, or None for a text with no known word."""


class _Raw(NamedTuple):
    """What the models make of some texts."""

    scores: np.ndarray
    known_shares: np.ndarray
    topics: np.ndarray
    leading_topics: np.ndarray

    @staticmethod
    def blank(texts: int, labels: int, topics: int) -> "_Raw":
        scores, shares = (np.zeros((texts, width), np.float32) for width in (labels, topics))
        return _Raw(scores, np.ones(texts, np.float32), shares, np.full(texts, NO_TOPIC))

    def part(self, rows: slice) -> "_Raw":
        return _Raw(*(column[rows] for column in self))


def predict(nlp: Language, texts: Iterable[Any], min_confidence: float | None = None) -> Prediction:
    """Labels and topics for `texts`, in order. A missing value counts as an empty text.

    min_confidence: Abstain below this score, and on any text with no known word.
    """
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise GistlineError(f"min_confidence is {min_confidence}. Give a score from 0 to 1.")
    tagger, decision, texts = find(nlp, TopicTagger), decision_of(nlp), as_texts(texts)
    if decision is None and tagger is None:
        raise GistlineError("This pipeline has no classifier and no topic tagger to predict with.")
    labels = list(decision.labels if decision else ())
    names = list(tagger.fitted.names if tagger else ())
    raw, textcat = _Raw.blank(len(texts), len(labels), len(names)), find(nlp, NgramTextcat)
    predicted: list[Any] = [None] * len(texts)
    confidence = np.full(len(texts), np.nan, np.float32)
    if through_docs := needs_docs(nlp, (component for _, component in nlp.pipeline)):
        _fill_from_docs(raw, nlp, texts, labels, names)

    def finish(rows: slice) -> None:
        part = raw.part(rows)
        if not through_docs:
            _fill_from_texts(part, textcat, tagger, texts[rows])
        if decision:
            predicted[rows], confidence[rows] = _decide(decision, part, min_confidence)

    in_parallel(finish, batch_rows(texts, len(labels) + len(names)))
    topic = np.array([*names, None], object)[raw.leading_topics].tolist()
    return Prediction(labels, raw.scores, predicted, confidence, names, raw.topics, topic)


def decision_of(nlp: Language) -> Decision | None:
    """How the pipeline's classifier turns scores into labels, be it Gistline's or spaCy's."""
    for _, component in reversed(nlp.pipeline):
        if isinstance(component, Textcat):
            return component.decision
        if isinstance(component, TextCategorizer):
            multilabel = component.support_missing_values
            return Decision(tuple(component.labels), multilabel, at_least_one=not multilabel)
    return None


def _fill_from_texts(
    raw: _Raw, textcat: NgramTextcat | None, tagger: TopicTagger | None, texts: list[str]
) -> None:
    batch = Batch(texts)
    if textcat:
        raw.scores[:], raw.known_shares[:] = textcat.fitted.score(batch)
    if tagger:
        raw.topics[:], raw.leading_topics[:] = tagger.fitted.infer(batch)


def _fill_from_docs(
    raw: _Raw, nlp: Language, texts: list[str], labels: Sequence[str], names: list[str]
) -> None:
    for row, doc in enumerate(nlp.pipe(map(nlp.tokenizer, texts))):
        raw.scores[row] = [doc.cats[label] for label in labels]
        raw.known_shares[row] = doc.user_data.get(KNOWN_SHARE, len(doc) > 0)
        if names:
            raw.topics[row] = [doc._.topics[name] for name in names]
            raw.leading_topics[row] = names.index(doc._.topic) if doc._.topic else NO_TOPIC


def _decide(
    decision: Decision, raw: _Raw, min_confidence: float | None
) -> tuple[list[Any], np.ndarray]:
    chosen = decision.choose(raw.scores)
    if min_confidence is not None:
        sure = chosen & (raw.scores >= min_confidence) & (raw.known_shares > 0)[:, None]
        abstains = ~sure.any(axis=1) & (chosen.any(axis=1) | (raw.known_shares == 0))
        chosen = np.where(abstains[:, None], chosen, sure)
    predicted: list[Any]
    if decision.multilabel:
        predicted = decision.name(chosen)
        confidence = raw.scores.min(axis=1, where=chosen, initial=1)
        without = ~chosen.any(axis=1)
        confidence[without] = 1 - raw.scores[without].max(axis=1)
    else:
        columns = chosen.argmax(axis=1)
        predicted = np.array(decision.labels, object)[columns].tolist()
        confidence = raw.scores[np.arange(len(columns)), columns]
    if min_confidence is not None:
        predicted = [None if out else own for own, out in zip(predicted, abstains, strict=True)]
    return predicted, confidence
