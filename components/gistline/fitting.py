"""The one route from a dataset to a model. The commands, Python and `spacy train` all take it."""

import logging
from dataclasses import replace
from typing import Any

from gistline.classify.classifier import Classifier, Task
from gistline.data.dataset import Dataset
from gistline.data.options import ReadOptions
from gistline.errors import GistlineError
from gistline.models.registry import CLASSIFIERS, DEFAULT
from gistline.models.topics.fitting import NoTopicTerms, fit_topics
from gistline.runtime.model import Model
from gistline.runtime.record import TrainingRecord
from gistline.runtime.spec import Spec
from gistline.text.corpus import Corpus
from gistline.text.language import choose_language
from gistline.text.stopwords import make_normalization
from gistline.text.view import Normalization

logger = logging.getLogger("gistline")


def fit(
    dataset: Dataset,
    spec: Spec,
    reading: ReadOptions | None = None,
    *,
    previous: Classifier | None = None,
    corpus: Corpus | None = None,
    normalization: Normalization | None = None,
    vocab: Any = None,
) -> Model:
    """Train the classifier on the labelled rows, and the topics on all of them.

    reading: How the dataset was read, for the record.
    previous: A classifier of the same spec on fewer rows, whose choices are kept.
    corpus, normalization, vocab: What the pipeline around a spaCy component makes of the texts.
    """
    if not any(map(str.strip, dataset.texts)):
        raise GistlineError("The corpus is empty, so there is nothing to learn from. Give texts.")
    if (
        not any(dataset.labels)
        and spec.topics
        and isinstance(spec.classifier, CLASSIFIERS[DEFAULT])
    ):
        logger.info("There are no labels, so only topics are trained")
        spec = replace(spec, classifier=None)
    corpus, normalization = (
        corpus or Corpus(dataset.texts),
        normalization or normalization_of(spec, dataset),
    )
    classifier = topics = None
    if spec.classifier:
        task = Task.of(dataset, corpus, normalization, previous, vocab, spec.classifier.class_names)
        logger.info(
            "Training %s on %s texts",
            spec.classifier.component,
            f"{len(corpus if spec.classifier.class_names else task.corpus):,}",
        )
        classifier = spec.classifier.classifier_type().fit(task, spec.classifier)
    if spec.topics:
        logger.info("Training %s on %s texts", spec.topics.component, f"{len(corpus):,}")
        try:
            topics = fit_topics(corpus, normalization, spec.topics, classifier)
        except NoTopicTerms:
            if spec.topics.topics or not classifier:
                raise
            logger.warning("The texts share too few words for topics, so there are none.")
            spec = replace(spec, topics=None)
    record = TrainingRecord.of(dataset, reading or ReadOptions())
    record = record.but(learning_curve=classifier and classifier.learning_curve)
    return Model(
        normalization.lang,
        replace(spec, lang=normalization.lang),
        normalization,
        classifier,
        topics,
        record,
    )


def normalization_of(spec: Spec, dataset: Dataset) -> Normalization:
    """The lemmas and stop words that `spec` asks for. Its language defaults to the dataset's."""
    if spec.lemmas.mode == "pos":
        raise GistlineError(
            'Lemma mode "pos" needs a tagger. Train from a config that sources one.'
        )
    lang = choose_language(spec.lang, dataset.texts)
    return make_normalization(lang, spec.lemmas.mode, **dict(spec.stop_words))
