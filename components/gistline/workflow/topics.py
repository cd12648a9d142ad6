"""Describes a model's topics, alone or on some texts, and edits saved ones."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gistline.data.cells import cell_text
from gistline.data.dataset import Dataset, as_texts
from gistline.data.dates import read_dates
from gistline.data.inputs import open_tables
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted
from gistline.data.read import read_tables
from gistline.errors import GistlineError
from gistline.models.topics.contrast import Breakdown
from gistline.models.topics.model import TopicModel
from gistline.models.topics.quality import coherence, too_few_texts, top_columns
from gistline.models.topics.trends import Timeline
from gistline.runtime.evaluation import answer_labels
from gistline.runtime.model import Model
from gistline.workflow.storage import AnyModel, as_model, load_pipeline, reading_for, save_pipeline
from gistline.workflow.themes import Topic, TopicList, Typical

logger = logging.getLogger("gistline")

_MOST_GROUPS = 1_000
_BLANK = "(blank)"


class Questions(NamedTuple):
    """The columns of a dataset to count the topics by."""

    by: str | None = None
    over: str | None = None
    date_order: str | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that must be read."""
        return tuple(filter(None, [self.by, self.over]))


NO_QUESTIONS = Questions()


def describe_topics(
    nlp: AnyModel,
    texts: Iterable[Any] | None = None,
    by: Iterable[Any] | None = None,
    *,
    over: Iterable[Any] | None = None,
    date_order: str | None = None,
    words: int = 10,
    examples: int = 3,
) -> TopicList:
    """Each topic's name, words, size and coherence: on `texts`, or else as in training.

    by: For each text its label, or any other value to compare the topics by, such as a product.
    over: For each text its date, as a date or as a file would hold it.
    date_order: "dmy", "mdy" or "ymd", if the dates are ambiguous.
    """
    if texts is None:
        if by is not None or over is not None:
            raise GistlineError("by and over describe texts. Give the texts too.")
        return describe_dataset(as_model(nlp), None, words=words)
    dataset, questions = Dataset.from_values(texts, by, any_values=True), NO_QUESTIONS
    if by is not None:
        dataset.columns["group"] = ["|".join(row or ()) for row in dataset.labels]
    if over is not None:
        dataset.columns["date"], questions = as_texts(over), Questions(None, "date", date_order)
        if (dates := len(dataset.columns["date"])) != len(dataset):
            raise GistlineError(
                f"There are {len(dataset):,} texts but {dates:,} dates. Give one for each text."
            )
    return describe_dataset(as_model(nlp), dataset, questions, words=words, examples=examples)


def describe_dataset(
    model: Model,
    dataset: Dataset | None,
    questions: Questions = NO_QUESTIONS,
    *,
    words: int = 10,
    examples: int = 3,
) -> TopicList:
    """As `describe_topics`. Without `questions.by`, the groups are the dataset's labels."""
    fitted = _topics_of(model)
    coherences = [None if np.isnan(npmi) else npmi for npmi in fitted.coherence.tolist()]
    columns = fitted.names, fitted.words(words), fitted.weights.tolist(), coherences
    topics = TopicList(Topic(number, *row) for number, row in enumerate(zip(*columns, strict=True)))
    if model.record.texts:
        topics.caution = too_few_texts(model.record.texts, len(topics))
    if dataset:
        _measure(topics, model, dataset, questions, examples)
    return topics


def read_for_topics(
    model: Model, paths: Sequence[Path], reading: ReadOptions, questions: Questions, whole: bool
) -> Dataset:
    """The rows that `predict` gives, with the columns of `questions` or, if `whole`, with all."""
    reading = reading_for(model, reading)
    tables = open_tables(paths, reading)
    shared = [name for name in tables[0].columns if all(name in t.columns for t in tables)]
    reading = replace(
        reading,
        keep=(*(shared if whole else ()), *questions.columns),
        keep_blank_texts=True,
        ignore_labels=reading.ignore_labels or bool(questions.columns),
    )
    dataset, _ = read_tables(tables, reading)
    dataset.log_notes()
    return dataset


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


def _measure(
    topics: TopicList, model: Model, dataset: Dataset, questions: Questions, examples: int
) -> None:
    """Fill in all that `dataset` tells about `topics`. The counts are those of `predict`."""
    # What can be refused is read first, as predicting may take long.
    groups, days = _groups(dataset, questions.by), _days(dataset, questions)
    topics.dataset = dataset
    topics.prediction = prediction = model.predict(dataset.texts)
    names, count = prediction.topic_names, len(topics) + 1
    places: dict[str | None, int] = {name: place for place, name in enumerate([*names, None])}
    leading = np.array([places[name] for name in prediction.topic])
    if any(dataset.labels):
        title = dataset.label_column or "group"
        topics.groups = topics.labels = Breakdown.of(title, leading, count, dataset.labels)
    if questions.by:
        topics.groups = Breakdown.of(questions.by, leading, count, groups)
    if any(prediction.predicted):
        labels = list(map(answer_labels, prediction.predicted))
        topics.predicted = Breakdown.of("predicted label", leading, count, labels)
    if days:
        topics.timeline = Timeline.of(str(questions.over), leading, count, days)
    other = Topic(None, "other (no topic)" if "other" in names else "other", [], 0.0, None)
    rows = [*_with_word_measures(topics, model, dataset, prediction.topics), other]
    for place, topic in enumerate(rows):
        members = np.flatnonzero(leading == place)
        shares = np.zeros(len(dataset)) if topic is other else prediction.topics[:, place]
        typical = _most_typical(dataset, members, shares, examples)
        sized = replace(topic, texts=len(members), share=len(members) / len(dataset))
        rows[place] = replace(sized, typical=typical, **_from_tables(topics, place))
    *topics[:], topics.other = rows


def _groups(dataset: Dataset, by: str | None) -> list[Any]:
    """For each text its one group, which is its cell of the column `by` as it is typed."""
    if by is None:
        return []
    groups = [(cell_text(cell).strip() or _BLANK,) for cell in dataset.columns[by]]
    if (count := len(set(groups))) > _MOST_GROUPS:
        raise GistlineError(
            f'The column "{by}" has {count:,} different values, and --by compares at most '
            f"{_MOST_GROUPS:,}. Name a column of categories, or use --over for dates."
        )
    return groups


def _days(dataset: Dataset, questions: Questions) -> list[Any]:
    if questions.over is None:
        return []
    days = read_dates(dataset.columns[questions.over], questions.over, questions.date_order)
    if missing := days.count(None):
        logger.warning(
            'The table over time leaves out %s with no date in "%s", such as row %s.',
            counted(missing, "row"),
            questions.over,
            dataset.rows[days.index(None)],
        )
    return days


def _with_word_measures(
    topics: list[Topic], model: Model, dataset: Dataset, shares: np.ndarray
) -> list[Topic]:
    """With their weights and coherence in the texts that have a known word."""
    fitted = _topics_of(model)
    counts = fitted.counter.count_all(model.corpus(dataset.texts, fitted).batches)
    rows = np.flatnonzero(np.diff(counts.offsets))
    if not len(rows):
        return topics
    counts = counts.take(rows)
    lengths = np.add.reduceat(counts.values, counts.offsets[:-1], dtype=np.float64)
    weights = (lengths @ shares[rows] / lengths.sum()).tolist()
    coherences = coherence(top_columns(fitted.lda.topic_terms()), counts).tolist()
    measured = zip(topics, weights, coherences, strict=True)
    return [replace(topic, weight=weight, coherence=npmi) for topic, weight, npmi in measured]


def _from_tables(topics: TopicList, place: int) -> dict[str, Any]:
    """The fields of a `Topic` that are its rows of the tables."""
    fields: dict[str, Any] = {
        "leans": topics.groups.lifts(place) if topics.groups else [],
        "predicted": topics.predicted.lifts(place) if topics.predicted else [],
    }
    if topics.timeline:
        table = topics.timeline.table
        fields["periods"] = dict(zip(table.groups, table.counts[place].tolist(), strict=True))
        fields["peaks"] = [table.groups[at] for at in np.flatnonzero(table.directions[place] > 0)]
        fields["trend"] = topics.timeline.trends[place]
    return fields


def _most_typical(
    dataset: Dataset, members: np.ndarray, shares: np.ndarray, count: int
) -> list[Typical]:
    chosen: dict[str, Typical] = {}
    for row in members[np.argsort(-shares[members], kind="stable")]:
        if len(chosen) >= count:
            break
        if (text := dataset.texts[row]).strip():
            chosen.setdefault(text, Typical(dataset.rows[row], float(shares[row]), text))
    return list(chosen.values())
