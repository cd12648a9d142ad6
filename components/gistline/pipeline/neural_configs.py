"""Puts a dense classifier into the standard pipeline, and writes the configs for `spacy train`."""

from collections.abc import Mapping
from typing import Any

from spacy.language import Language
from thinc.api import Config

from gistline.errors import GistlineError
from gistline.pipeline import neural_factories  # noqa: F401  (registers them, installed or not)
from gistline.pipeline.assembly import assemble, training_config

CLASSIFIERS = {
    "vectors": "vector_textcat",
    "bilstm": "bilstm_textcat",
    "encoder": "encoder_textcat",
    "transformer": "transformer_textcat",
}
"""The component of each model."""


def assemble_neural(lang: str, model: str, components: Mapping[str, Mapping[str, Any]]) -> Language:
    """As `assemble`, with the classifier of `model` last: no other component waits for it."""
    name, others = CLASSIFIERS[model], dict(components)
    config, factory = others.pop(name, {}), f"gistline_{name}"
    nlp = assemble(lang, others)
    options = nlp.get_factory_meta(factory).default_config or {}
    if unknown := sorted(config.keys() - options.keys()):
        raise GistlineError(f'{name} has no option "{unknown[0]}". It has {", ".join(options)}.')
    nlp.add_pipe(factory, name, config=dict(config))
    return nlp


def neural_configs() -> dict[str, Config]:
    """By file name, without ".cfg". For another language, pass `--nlp.lang` to `spacy train`."""
    shared: dict[str, Any] = {"lemma_normalizer": {}, "stopword_filter": {}, "topic_tagger": {}}
    return {model: training_config(assemble_neural("en", model, shared)) for model in CLASSIFIERS}
