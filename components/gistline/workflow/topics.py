"""Describes a model's topics, with their typical texts and their lift, and edits saved ones."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gistline.data.cells import cell_text
from gistline.data.dataset import Dataset
from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset
from gistline.display import topics_html
from gistline.errors import GistlineError
from gistline.features.csr import CsrMatrix
from gistline.models.topics.contrast import GroupLift, group_lifts
from gistline.models.topics.model import TopicModel
from gistline.models.topics.quality import coherence, top_columns
from gistline.runtime.model import Model
from gistline.workflow.storage import AnyModel, as_model, load_pipeline, reading_for, save_pipeline

logger = logging.getLogger("gistline")


class Typical(NamedTuple):
    """A text that is mostly about one topic, and that topic's share of it."""

    row: int | str
    share: float
    text: str


@dataclass(frozen=True)
class Topic:
    """One topic, as `gistline topics` shows it."""

    id: int
    name: str
    words: list[str]
    weight: float
    """The topic's share of the words."""
    coherence: float | None
    """NPMI of the ten likeliest terms. After a merge it is None until texts are given."""
    typical: list[Typical] = field(default_factory=list)
    leans: list[GroupLift] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "typical": [text._asdict() for text in self.typical],
            "leans": [entry._asdict() for entry in self.leans],
        }


class TopicList(list[Topic]):
    """Shows as a table in a notebook."""

    def _repr_html_(self) -> str:
        return topics_html(self)


def describe_topics(
    nlp: AnyModel,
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
    return describe_dataset(as_model(nlp), dataset, words=words, examples=examples)


def describe_dataset(
    model: Model, dataset: Dataset | None, *, words: int = 10, examples: int = 3
) -> TopicList:
    """As `describe_topics`. The groups are the dataset's labels."""
    fitted = _topics_of(model)
    coherences = [None if np.isnan(npmi) else npmi for npmi in fitted.coherence.tolist()]
    columns = fitted.names, fitted.words(words), fitted.weights.tolist(), coherences
    topics = TopicList(Topic(number, *row) for number, row in enumerate(zip(*columns, strict=True)))
    return topics if dataset is None else _measured_on(dataset, model, topics, examples)


def read_grouped(
    model: Model, paths: Sequence[Path], reading: ReadOptions, by: str | None
) -> Dataset:
    """The texts, with the values of the column `by` for labels; or else their labels, if any."""
    reading = reading_for(model, reading)
    if by is not None:
        reading = replace(reading, keep=(by,), ignore_labels=True)
    dataset = read_dataset(paths, reading)
    dataset.log_notes()
    if by is None:
        return dataset
    (cells,) = dataset.columns.values()
    groups = Dataset.from_values(dataset.texts, map(cell_text, cells), any_values=True)
    return replace(dataset, labels=groups.labels, multilabel=False)


def edit_topics(folder: Path, renames: Sequence[str], merges: Sequence[str]) -> None:
    """Apply edits such as "3=delivery" and "2,5=food", and save them. Ids are those before any."""
    nlp: Any = load_pipeline(folder if folder.exists() else str(folder))
    if not folder.is_dir():
        raise GistlineError(f"{folder} is installed. Edit its folder, and package it again.")
    fitted = _topics_of(as_model(nlp))
    tagger = next(pipe for _, pipe in nlp.pipeline if getattr(pipe, "fitted", None) is fitted)
    for rename in renames:
        topic, equals, name = rename.partition("=")
        if not equals:
            raise GistlineError(f'--rename "{rename}" has no "=". Write it as in 3=delivery.')
        tagger.rename(topic.strip(), name.strip())
    before = tagger.fitted
    for merge in merges:
        topics, _, name = merge.partition("=")
        names = [before.names[before.find(topic.strip())] for topic in topics.split(",")]
        tagger.merge(names, name.strip() or None)
    save_pipeline(nlp, folder)
    logger.info("Saved the changes to %s", folder)


def _topics_of(model: Model) -> TopicModel:
    if model.topics is None:
        raise GistlineError("This pipeline has no topic_tagger. Train it with topics above 0.")
    return model.topics


def _measured_on(dataset: Dataset, model: Model, topics: TopicList, examples: int) -> TopicList:
    fitted = _topics_of(model)
    counts = fitted.counter.count_all(model.corpus(dataset.texts, fitted).batches)
    # A text without a known word has no topic, so it takes no part.
    rows = np.flatnonzero(np.diff(counts.offsets))
    if not len(rows):
        return topics
    dataset, counts = dataset.take(rows), counts.take(rows)
    shares = fitted.lda.infer(counts)
    weights = _lengths(counts) @ shares / counts.values.sum(dtype=np.float64)
    coherences = coherence(top_columns(fitted.lda.topic_terms()), counts)
    labelled = {row: labels for row, labels in enumerate(dataset.labels) if labels is not None}
    lifts = (
        group_lifts(shares[list(labelled)], list(labelled.values()))
        if any(dataset.labels)
        else None
    )
    return TopicList(
        replace(
            topic,
            weight=float(weights[topic.id]),
            coherence=float(coherences[topic.id]),
            typical=_most_typical(dataset, shares[:, topic.id], examples),
            leans=lifts[topic.id] if lifts else [],
        )
        for topic in topics
    )


def _lengths(counts: CsrMatrix) -> np.ndarray:
    return np.add.reduceat(counts.values, counts.offsets[:-1], dtype=np.float64)


def _most_typical(dataset: Dataset, shares: np.ndarray, count: int) -> list[Typical]:
    chosen: dict[str, Typical] = {}
    for row in np.argsort(-shares, kind="stable"):
        if len(chosen) >= count:
            break
        text = dataset.texts[row]
        chosen.setdefault(text, Typical(dataset.rows[row], float(shares[row]), text))
    return list(chosen.values())
