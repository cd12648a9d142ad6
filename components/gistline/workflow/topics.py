"""Describes a pipeline's topics and, given texts, their typical examples and their leans."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language

from gistline.data.dataset import Dataset
from gistline.features.rows import Rows
from gistline.models.topics.contrast import Lean, leans
from gistline.models.topics.quality import coherence, top_columns
from gistline.pipeline.routes import corpus_before
from gistline.pipeline.topic_tagger import TopicTagger
from gistline.workflow.parts import need


class Typical(NamedTuple):
    row: int | str
    share: float
    text: str


@dataclass(frozen=True)
class Topic:
    id: int
    name: str
    words: list[str]
    weight: float
    """The topic's share of the words."""
    coherence: float | None
    """NPMI of the ten likeliest terms. After a merge it is None until texts are given."""
    typical: list[Typical] = field(default_factory=list)
    leans: list[Lean] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "typical": [text._asdict() for text in self.typical],
            "leans": [lean._asdict() for lean in self.leans],
        }


class TopicList(list[Topic]):
    def _repr_html_(self) -> str:
        from gistline.display import topics_html

        return topics_html(self)


def describe_topics(
    nlp: Language,
    texts: Iterable[Any] | None = None,
    by: Iterable[Any] | None = None,
    *,
    words: int = 10,
    examples: int = 3,
) -> TopicList:
    """Each topic's name, words, weight and coherence: on `texts`, or else as in training.

    by: For each text its label, or any other value to compare the topics by, such as a product.
    """
    dataset = None if texts is None else Dataset.from_values(texts, by, any_values=True)
    return describe_dataset(nlp, dataset, words=words, examples=examples)


def describe_dataset(
    nlp: Language, dataset: Dataset | None, *, words: int = 10, examples: int = 3
) -> TopicList:
    """As `describe_topics`. The leans are toward the dataset's labels."""
    tagger = need(nlp, TopicTagger)
    model = tagger.fitted
    coherences = [None if np.isnan(own) else own for own in model.coherence.tolist()]
    columns = model.names, model.words(words), model.weights.tolist(), coherences
    topics = TopicList(Topic(number, *row) for number, row in enumerate(zip(*columns, strict=True)))
    return topics if dataset is None else _measured_on(dataset, tagger, topics, examples)


def _measured_on(
    dataset: Dataset, tagger: TopicTagger, topics: TopicList, examples: int
) -> TopicList:
    counts = tagger.fitted.counter.count_all(corpus_before(tagger, dataset.texts).batches)
    # A text without a known word has no topic, so it takes no part.
    rows = np.flatnonzero(np.diff(counts.offsets))
    if not len(rows):
        return topics
    dataset, counts = dataset.take(rows), counts.take(rows)
    shares = tagger.fitted.lda.infer(counts)
    weights = _lengths(counts) @ shares / counts.values.sum(dtype=np.float64)
    coherences = coherence(top_columns(tagger.topic_terms), counts)
    labelled = {row: labels for row, labels in enumerate(dataset.labels) if labels is not None}
    leaning = (
        leans(shares[list(labelled)], list(labelled.values())) if any(dataset.labels) else None
    )
    return TopicList(
        replace(
            topic,
            weight=float(weights[topic.id]),
            coherence=float(coherences[topic.id]),
            typical=_most_typical(dataset, shares[:, topic.id], examples),
            leans=leaning[topic.id] if leaning else [],
        )
        for topic in topics
    )


def _lengths(counts: Rows) -> np.ndarray:
    return np.add.reduceat(counts.values, counts.offsets[:-1], dtype=np.float64)


def _most_typical(dataset: Dataset, shares: np.ndarray, count: int) -> list[Typical]:
    chosen: dict[str, Typical] = {}
    for row in np.argsort(-shares, kind="stable"):
        if len(chosen) >= count:
            break
        text = dataset.texts[row]
        chosen.setdefault(text, Typical(dataset.rows[row], float(shares[row]), text))
    return list(chosen.values())
