"""Texts and labels to a trained pipeline."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from spacy.language import Language

from gistline.data.dataset import Dataset
from gistline.errors import GistlineError
from gistline.pipeline.assembly import assemble
from gistline.pipeline.trainable import Trainable
from gistline.text.corpus import Corpus
from gistline.text.language import detect_language
from gistline.topics.fitting import NoTopicTerms
from gistline.workflow.inputs import log_notes

logger = logging.getLogger("gistline")

Configs = Mapping[str, Mapping[str, Any]]


def train(
    texts: Iterable[Any],
    labels: Iterable[Any] | None = None,
    lang: str | None = None,
    topics: int | str | None = None,
    tune: bool = True,
    seed: int = 0,
    *,
    components: Configs | None = None,
) -> Language:
    """Train a pipeline.

    labels: One label a text, a list a text for multi-label data, or None for topics alone.
        A text whose label is missing still feeds the topics.
    lang: A spaCy language code. By default it is detected.
    topics: How many: a number, "auto", or 0 for no tagger. By default 10, or fewer if the
        corpus is small.
    tune: Whether to choose features and regularization by cross-validation.
    components: Config for each component by name, as in a `spacy train` config. For example
        `{"stopword_filter": {"add": ["movie"]}}`.
    """
    dataset = Dataset.from_values(texts, labels)
    log_notes(dataset.notes)
    if labels is not None and len(dataset) and not dataset.label_counts():
        raise GistlineError("Every label is missing. For topics alone, pass labels=None.")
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
    configs: dict[str, dict[str, Any]] = {"lemma_normalizer": {}, "stopword_filter": {}}
    if any(dataset.labels):
        configs["ngram_textcat"] = {"tune": tune, "seed": seed}
    if topics != 0:
        configs["topic_tagger"] = {"topics": topics, "seed": seed}
    elif len(dataset) and "ngram_textcat" not in configs:
        raise GistlineError("With no labels and no topics there is nothing to train. Give either.")
    for name, config in (components or {}).items():
        if config and name not in configs:
            raise GistlineError(
                f'"{name}" has settings, but this pipeline is {", ".join(configs)}.'
            )
        configs.get(name, {}).update(config)
    if not any(map(str.strip, dataset.texts)):
        raise GistlineError("The corpus is empty. Give at least a few dozen texts.")
    if lang is None:
        lang = detect_language(dataset.texts)
        logger.info('The language looks like "%s"', lang)
    nlp = assemble(lang, configs)
    if configs["lemma_normalizer"].get("mode") == "pos":
        raise GistlineError(
            'Lemma mode "pos" needs a tagger. Train from a config that sources one.'
        )
    _fit_components(nlp, dataset, topics_are_optional=topics is None)
    return nlp


def _fit_components(nlp: Language, dataset: Dataset, topics_are_optional: bool) -> None:
    corpus = Corpus(dataset.texts)
    for name, component in nlp.pipeline:
        if isinstance(component, Trainable):
            logger.info("Training %s on %s texts", name, f"{len(dataset):,}")
            try:
                component.fit_dataset(dataset, corpus)
            except NoTopicTerms:
                if not (topics_are_optional and any(dataset.labels)):
                    raise
                logger.warning("The texts share too few words for topics, so there are none.")
                nlp.remove_pipe(name)
