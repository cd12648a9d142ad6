"""Everything that the report shows, as plain values. What does not apply is None or empty."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language

from gistline.data.dataset import Dataset
from gistline.data.fingerprint import was_trained_on
from gistline.data.split import repeat_groups
from gistline.errors import GistlineError
from gistline.native.threads import in_parallel
from gistline.pipeline.ngram_textcat import NgramTextcat
from gistline.pipeline.summary import summary_of
from gistline.pipeline.topic_tagger import TopicTagger
from gistline.report.mistakes import ShownMistake, confident_mistakes
from gistline.report.scores import Scores, measure_scores
from gistline.report.terms import Terms, extreme_terms, terms_by_length
from gistline.report.tuning import Tuning, read_tuning
from gistline.text.corpus import Corpus
from gistline.workflow.audit import conflicts
from gistline.workflow.parts import find
from gistline.workflow.predict import decision_of
from gistline.workflow.topics import Topic, describe_dataset


class DataSummary(NamedTuple):
    texts: int
    unlabelled: int
    label_counts: dict[str, int]
    """The commonest first."""
    lengths: np.ndarray
    """Of each text, in words and punctuation marks."""
    repeats: int
    conflicts: int
    """How many rows have a text that is labelled in more than one way."""

    @property
    def usual_limit(self) -> int:
        """The mean length plus two standard deviations, a common limit for neural models."""
        return int(self.lengths.mean() + 2 * self.lengths.std())


@dataclass(frozen=True)
class Contents:
    lang: str
    training: dict[str, Any]
    """The pipeline's own summary of its training."""
    models: list[str]
    seen: bool
    """Whether the pipeline was trained on many of the texts."""
    data: DataSummary
    scores: Scores | None
    mistakes: list[ShownMistake]
    terms: dict[str, Terms]
    extremes: dict[str, list[tuple[str, float]]]
    topics: list[Topic]
    """The heaviest first."""
    tuning: Tuning | None


def gather(nlp: Language, dataset: Dataset, tuning: Path | None) -> Contents:
    if not len(dataset):
        raise GistlineError("There are no texts to report on. Give at least one.")
    table = read_tuning(tuning) if tuning else None
    textcat, training = find(nlp, NgramTextcat), summary_of(nlp)
    data = _summarize(dataset)
    scores = measure_scores(nlp, dataset) if decision_of(nlp) and data.label_counts else None
    topics = describe_dataset(nlp, dataset, words=15) if find(nlp, TopicTagger) else []
    return Contents(
        lang=str(nlp.lang),
        training=training,
        models=[own.settings.describe() for own in textcat.fitted.members] if textcat else [],
        seen=was_trained_on(dataset.texts, training.get("fingerprint")),
        data=data,
        scores=scores,
        mistakes=confident_mistakes(nlp, scores.evaluation) if scores else [],
        terms=terms_by_length(textcat, training.get("label_counts", {})) if textcat else {},
        extremes=extreme_terms(nlp, dataset.texts),
        topics=sorted(topics, key=lambda topic: -topic.weight),
        tuning=table,
    )


def _summarize(dataset: Dataset) -> DataSummary:
    batches = Corpus(dataset.texts).cut(remember=False)
    lengths = in_parallel(lambda batch: np.diff(batch.tokens("words").offsets), batches)
    return DataSummary(
        texts=len(dataset),
        unlabelled=dataset.labels.count(None),
        label_counts=dict(sorted(dataset.label_counts().items(), key=lambda item: -item[1])),
        lengths=np.concatenate(lengths),
        repeats=len(dataset) - len(np.unique(repeat_groups(dataset.texts))),
        conflicts=len(conflicts(dataset)),
    )
