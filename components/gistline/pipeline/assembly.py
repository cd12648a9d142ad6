"""Puts the standard pipeline together, and writes the `spacy train` config for it."""

import json
from collections.abc import Mapping, Set
from typing import Any

import spacy
from spacy.language import Language
from thinc.api import Config, ConfigValidationError

import gistline.pipeline.dense.factories
import gistline.pipeline.factories  # noqa: F401  (these register the factories, installed or not)
from gistline.errors import GistlineError
from gistline.pipeline.trainable import Trainable
from gistline.text.language import language_stop_words

COMPONENTS = ("lemma_normalizer", "stopword_filter", "ngram_textcat", "topic_tagger")
"""The standard pipeline. A dense classifier stands last, so that no component waits for it."""
CLASSIFIERS = {
    "ngrams": "ngram_textcat",
    "vectors": "vector_textcat",
    "bilstm": "bilstm_textcat",
    "encoder": "encoder_textcat",
    "transformer": "transformer_textcat",
}
"""The component of each model."""

# One step trains each component on the whole corpus, and one evaluation follows it.
_TRAINING = """
[corpora]

[corpora.train]
@readers = "gistline.Corpus.v1"
path = ${paths.train}
options = {}

[corpora.dev]
@readers = "gistline.Corpus.v1"
path = ${paths.dev}
options = ${corpora.train.options}

[training]
max_epochs = -1
max_steps = 1
eval_frequency = 2

[training.before_to_disk]
@callbacks = "gistline.forget_strings.v1"
"""


def assemble(lang: str, components: Mapping[str, Mapping[str, Any]]) -> Language:
    """An untrained pipeline of the named `components`, each with its options."""
    language_stop_words(lang)  # Refuses an unknown language in plain words.
    tokenizer = {"@tokenizers": "gistline.Tokenizer.v1"}
    # Few Docs at a time stay in the processor's cache. A network needs more, to sort by length.
    batch_size = 32 if set(components) <= set(COMPONENTS) else 256
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer, "batch_size": batch_size}})
    for name in sorted(components, key=[*COMPONENTS, *CLASSIFIERS.values()].index):
        _add_component(nlp, name, components[name])
    return nlp


def _add_component(nlp: Language, name: str, options: Mapping[str, Any]) -> None:
    """As `nlp.add_pipe`, with NumPy's values taken as Python's and mistakes refused in one line."""
    factory = f"gistline_{name}"
    known = nlp.get_factory_meta(factory).default_config or {}
    if unknown := sorted(options.keys() - known.keys()):
        raise GistlineError(f'{name} has no option "{unknown[0]}". It has {", ".join(known)}.')
    written = json.dumps(dict(options), default=_plain)
    if "${" in written:
        raise GistlineError(f'The options of {name} hold "${{", which a config cannot save.')
    config = json.loads(written)
    if not (isinstance(seed := config.get("seed", 0), int) and seed >= 0):
        raise GistlineError(f"seed = {seed} is not possible. Give a whole number from 0 up.")
    try:
        nlp.add_pipe(factory, name, config=config)
    except ConfigValidationError as error:
        raise GistlineError(f"{name}: {' '.join(error.text.split())}") from None


def _plain(value: Any) -> Any:
    if isinstance(value, Set):
        return sorted(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def training_config(nlp: Language) -> Config:
    """The filled config with which `spacy train` fits the components of `nlp`."""
    config = nlp.config.merge(Config().from_str(_TRAINING, interpolate=False))
    config["initialize"]["tokenizer"] = {}
    for name, component in nlp.components:
        if isinstance(component, Trainable):
            config["initialize"]["components"][name] = {"corpus": "${corpora.train}"}
    return config
