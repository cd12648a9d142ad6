"""Assembles the standard pipeline around any classifier, and fits its components."""

import logging
from collections.abc import Mapping
from typing import Any

from spacy.language import Language

from gistline.data.dataset import Dataset
from gistline.errors import GistlineError
from gistline.models.topics.fitting import NoTopicTerms
from gistline.pipeline.assembly import assemble
from gistline.pipeline.trainable import Trainable
from gistline.text.corpus import Corpus
from gistline.text.language import choose_language

logger = logging.getLogger("gistline")

Configs = Mapping[str, Mapping[str, Any]]


def fit_pipeline(
    dataset: Dataset,
    lang: str | None,
    classifier: Configs,
    topics: int | str | None,
    seed: int,
    overrides: Configs | None,
) -> Language:
    """`classifier` is its options by its name, or empty. `overrides` are the user's options."""
    configs: dict[str, dict[str, Any]] = {"lemma_normalizer": {}, "stopword_filter": {}}
    configs |= {name: {"seed": seed, **options} for name, options in classifier.items()}
    if topics != 0:
        configs["topic_tagger"] = {"topics": topics, "seed": seed}
    elif not classifier:
        raise GistlineError("With no labels and no topics there is nothing to train. Give either.")
    for name, options in (overrides or {}).items():
        if options and name not in configs:
            raise GistlineError(
                f'"{name}" has settings, but this pipeline is {", ".join(configs)}.'
            )
        configs.get(name, {}).update(options)
    if configs["lemma_normalizer"].get("mode") == "pos":
        raise GistlineError(
            'Lemma mode "pos" needs a tagger. Train from a config that sources one.'
        )
    nlp = assemble(choose_language(lang, dataset.texts), configs)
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
