"""Everything that the report shows, as plain values. What does not apply is None or empty."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gistline.data.dataset import Dataset
from gistline.data.fingerprint import was_trained_on
from gistline.data.repeats import repeat_groups
from gistline.errors import GistlineError
from gistline.native.threads import in_parallel
from gistline.report.mistakes import ShownMistake, confident_mistakes
from gistline.report.precisions import PrecisionRow, precision_rows
from gistline.report.scores import Scores, measure_scores
from gistline.report.terms import Terms, extreme_terms, terms_by_length
from gistline.report.tuning import Tuning, read_tuning
from gistline.runtime.model import Model
from gistline.runtime.record import TrainingRecord
from gistline.text.corpus import Corpus
from gistline.workflow.audit import conflicting_repeats
from gistline.workflow.themes import Topic, TopicList
from gistline.workflow.topics import NO_QUESTIONS, Questions, describe_dataset


class DataSummary(NamedTuple):
    """Counts of the report's texts and labels."""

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
    """The values that the templates are filled with."""

    lang: str
    training: TrainingRecord
    models: list[str]
    """A description of each part of the classifier."""
    is_blend: bool
    """Whether the n-gram model, whose terms are listed, is only a part of the classifier."""
    seen: bool
    """Whether the pipeline was trained on many of the texts."""
    data: DataSummary
    scores: Scores | None
    precisions: list[PrecisionRow]
    mistakes: list[ShownMistake]
    terms: dict[str, Terms]
    extremes: dict[str, list[tuple[str, float]]]
    topics: list[Topic]
    """The largest first, and "other" last."""
    themes: TopicList
    """The same topics by id, with their tables."""
    tuning: Tuning | None


def gather(
    model: Model, dataset: Dataset, tuning: Path | None, questions: Questions = NO_QUESTIONS
) -> Contents:
    """Measure everything that applies to this model and this data."""
    if not len(dataset):
        raise GistlineError("There are no texts to report on. Give at least one.")
    table = read_tuning(tuning) if tuning else None
    ngrams, data = model.ngrams, _summarize(dataset)
    scores = measure_scores(model, dataset) if model.decision and data.label_counts else None
    has_topics = model.topics or questions.columns  # Without topics, the questions are refused.
    topics = describe_dataset(model, dataset, questions, words=15) if has_topics else TopicList()
    seen = was_trained_on(dataset.texts, model.record.fingerprint)
    unseen_scores = scores.evaluation if scores and not seen else None
    return Contents(
        lang=model.lang,
        training=model.record,
        models=model.classifier.describe() if model.classifier else [],
        is_blend=ngrams is not model.classifier,
        seen=seen,
        data=data,
        scores=scores,
        precisions=precision_rows(model, dataset.labelled(), unseen_scores),
        mistakes=confident_mistakes(model, scores.evaluation) if scores else [],
        terms=terms_by_length(ngrams, model.record.label_counts) if ngrams else {},
        extremes=extreme_terms(model, dataset.texts),
        topics=topics.largest_first,
        themes=topics,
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
        conflicts=sum(map(len, conflicting_repeats(dataset))),
    )
