"""Texts and labels to a trained pipeline."""

from collections.abc import Iterable
from typing import Any

from spacy.language import Language

from gistline.data.dataset import Dataset
from gistline.errors import GistlineError
from gistline.workflow.fitting import Configs, fit_pipeline
from gistline.workflow.inputs import log_notes
from gistline.workflow.neural import train_neural


def train(
    texts: Iterable[Any],
    labels: Iterable[Any] | None = None,
    lang: str | None = None,
    topics: int | str | None = None,
    tune: bool = True,
    seed: int = 0,
    *,
    model: str = "ngrams",
    components: Configs | None = None,
) -> Language:
    """Train a pipeline.

    labels: One label a text, a list a text for multi-label data, or None for topics alone.
        A text whose label is missing still feeds the topics.
    lang: A spaCy language code. By default it is detected.
    topics: How many: a number, "auto", or 0 for no tagger. By default 10, or fewer if the
        corpus is small.
    tune: Whether to choose features and regularization by cross-validation.
    model: "ngrams", "vectors", "bilstm", "encoder" or "transformer".
    components: Config for each component by name, as in a `spacy train` config. For example
        `{"stopword_filter": {"add": ["movie"]}}`.
    """
    dataset = Dataset.from_values(texts, labels)
    log_notes(dataset.notes)
    if labels is not None and len(dataset) and not dataset.label_counts():
        raise GistlineError("Every label is missing. For topics alone, pass labels=None.")
    if model != "ngrams":
        return train_neural(dataset, model, lang, topics, seed, components=components)
    return train_dataset(dataset, lang, topics, tune, seed, components=components)


def train_dataset(
    dataset: Dataset,
    lang: str | None = None,
    topics: int | str | None = None,
    tune: bool = True,
    seed: int = 0,
    *,
    components: Configs | None = None,
) -> Language:
    """As `train`, for data that has been read already."""
    classifier = {"ngram_textcat": {"tune": tune}} if any(dataset.labels) else {}
    return fit_pipeline(dataset, lang, classifier, topics, seed, components)
