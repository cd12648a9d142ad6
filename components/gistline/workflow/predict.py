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
from gistline.native.threads import in_parallel
from gistline.pipeline.extensions import KNOWN_SHARE
from gistline.pipeline.ngram_textcat import NgramTextcat
from gistline.pipeline.routes import needs_docs
from gistline.pipeline.topic_tagger import TopicTagger
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus
from gistline.topics.model import NO_TOPIC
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
    scores: np.ndarray
    known_shares: np.ndarray
    topics: np.ndarray
    leading_topics: np.ndarray

    @staticmethod
    def blank(texts: int, labels: int = 0, topics: int = 0) -> "_Raw":
        scores, shares = (np.zeros((texts, width), np.float32) for width in (labels, topics))
        return _Raw(scores, np.ones(texts, np.float32), shares, np.full(texts, NO_TOPIC))


def predict(nlp: Language, texts: Iterable[Any], min_confidence: float | None = None) -> Prediction:
    """Labels and topics for `texts`, in order. A missing value counts as an empty text.

    min_confidence: Abstain below this score, and on any text with no known word.
    """
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise GistlineError(f"min_confidence is {min_confidence}. Give a score from 0 to 1.")
    tagger, decision, texts = find(nlp, TopicTagger), decision_of(nlp), as_texts(texts)
    if decision is None and tagger is None:
        raise GistlineError("This pipeline has no classifier and no topic tagger to predict with.")
    labels, names = (
        list(decision.labels if decision else ()),
        list(tagger.fitted.names if tagger else ()),
    )
    if needs_docs(nlp, (component for _, component in nlp.pipeline)):
        raw = _from_docs(nlp, texts, labels, names)
    else:
        raw = _from_texts(find(nlp, NgramTextcat), tagger, texts)
    predicted: list[Any] = [None] * len(texts)
    confidence = np.full(len(texts), np.nan, np.float32)
    if decision:
        predicted, confidence = _decide(decision, raw, min_confidence)
    topic = np.array([*names, None], object)[raw.leading_topics].tolist()
    return Prediction(labels, raw.scores, predicted, confidence, names, raw.topics, topic)


def decision_of(nlp: Language) -> Decision | None:
    """How the pipeline's classifier turns scores into labels, be it Gistline's or spaCy's."""
    for _, component in reversed(nlp.pipeline):
        if hasattr(component, "decision"):
            return component.decision
        if isinstance(component, TextCategorizer):
            multilabel = component.support_missing_values
            return Decision(tuple(component.labels), multilabel, at_least_one=not multilabel)
    return None


def _from_texts(textcat: NgramTextcat | None, tagger: TopicTagger | None, texts: list[str]) -> _Raw:
    def run(unread: Batch) -> _Raw:
        batch = Batch(unread.texts)  # Its tokens serve both models, and are freed with it.
        blank = _Raw.blank(len(batch))
        scored = textcat.fitted.score(batch) if textcat else blank[:2]
        return _Raw(*scored, *(tagger.fitted.infer(batch) if tagger else blank[2:]))

    parts = in_parallel(run, Corpus(texts).cut(remember=False))
    return _Raw(*map(np.concatenate, zip(*parts, strict=True)))


def _from_docs(nlp: Language, texts: list[str], labels: Sequence[str], names: list[str]) -> _Raw:
    raw = _Raw.blank(len(texts), len(labels), len(names))
    for row, doc in enumerate(nlp.pipe(map(nlp.tokenizer, texts))):
        raw.scores[row] = [doc.cats[label] for label in labels]
        raw.known_shares[row] = doc.user_data.get(KNOWN_SHARE, len(doc) > 0)
        if names:
            raw.topics[row] = [doc._.topics[name] for name in names]
            raw.leading_topics[row] = names.index(doc._.topic) if doc._.topic else NO_TOPIC
    return raw


def _decide(
    decision: Decision, raw: _Raw, min_confidence: float | None
) -> tuple[list[Any], np.ndarray]:
    chosen = decision.choose(raw.scores)
    if min_confidence is not None:
        sure = chosen & (raw.scores >= min_confidence) & (raw.known_shares > 0)[:, None]
        abstains = ~sure.any(axis=1) & (chosen.any(axis=1) | (raw.known_shares == 0))
        chosen = np.where(abstains[:, None], chosen, sure)
    lowest = np.where(chosen, raw.scores, 1).min(axis=1)
    confidence = np.where(chosen.any(axis=1), lowest, 1 - raw.scores.max(axis=1))
    predicted: list[Any]
    if decision.multilabel:
        predicted = decision.name(chosen)
    else:
        predicted = np.array(decision.labels, object)[chosen.argmax(axis=1)].tolist()
    if min_confidence is not None:
        predicted = [None if out else own for own, out in zip(predicted, abstains, strict=True)]
    return predicted, confidence
