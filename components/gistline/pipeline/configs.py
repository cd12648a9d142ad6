"""The `spacy train` configs that a project starts with, and how one is fitted to its data."""

import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.util import CONFIG_SECTION_ORDER
from thinc.api import Config

from gistline.data.dataset import Dataset
from gistline.data.phrases import listed
from gistline.errors import GistlineError
from gistline.models.registry import CLASSIFIERS, DEFAULT
from gistline.pipeline.assembly import assemble
from gistline.runtime.spec import Spec, make_spec
from gistline.text.language import choose_language, language_stop_words

logger = logging.getLogger("gistline")

_TAGGER = "gistline_topic_tagger"
_CLASSIFIERS = [f"gistline_{spec.component}" for spec in CLASSIFIERS.values()]
# One step trains each component on the whole corpus, and one evaluation follows it.
_TRAINING = {
    "max_epochs": -1,
    "max_steps": 1,
    "eval_frequency": 2,
    "before_to_disk": {"@callbacks": "gistline.forget_strings.v1"},
}


def project_configs() -> dict[str, Config]:
    """By file name, without ".cfg"."""
    specs = {
        "default": make_spec(),
        "classifier": make_spec(topics=0),
        "classifier_fixed": make_spec(topics=0, tune=False),
        "topics": replace(make_spec(), classifier=None),
        "chinese": make_spec(lang="zh"),
        **{model: make_spec(model) for model in CLASSIFIERS if model != DEFAULT},
    }
    return {name: training_config(spec) for name, spec in specs.items()}


def training_config(spec: Spec) -> Config:
    """The filled config with which `spacy train` fits `spec`."""
    config = assemble(spec.lang or "en", spec.parts).config.copy()
    config["training"] |= _TRAINING
    config["initialize"]["tokenizer"] = {}
    for part in filter(None, [spec.classifier, spec.topics]):
        config["initialize"]["components"][part.component] = {"corpus": "${corpora.train}"}
    set_readers(config, {})
    return config


def set_readers(config: Config, options: dict[str, Any]) -> None:
    """Read the train and dev files with Gistline's reader and these options."""
    for name, given in {"train": options, "dev": "${corpora.train.options}"}.items():
        reader = {"@readers": "gistline.Corpus.v1", "path": f"${{paths.{name}}}"}
        config["corpora"][name] = reader | {"options": given}


def config_text(config: Config) -> str:
    """With the sections in spaCy's usual order, each followed by its subsections."""

    def place(block: str) -> tuple[int, list[str]]:
        path = block[1 : block.index("]")].split(".")
        return [*CONFIG_SECTION_ORDER, path[0]].index(path[0]), path

    blocks = re.split(r"\n\n(?=\[)", config.to_str(interpolate=False))
    return "\n\n".join(sorted(blocks, key=place)) + "\n"


def _read_config(path: Path) -> Config:
    """Open a user's config, with plain errors."""
    if not path.is_file():
        names = sorted(other.stem for other in path.parent.glob("*.cfg"))
        raise GistlineError(f"There is no config {path}. There are: {listed(names, 20) or 'none'}.")
    try:
        config = Config().from_disk(path, interpolate=False)
    except ValueError as error:
        raise GistlineError(f"{path} is not a config: {' '.join(str(error).split())}") from error
    if missing := sorted({"nlp", "components", "corpora", "initialize"} - config.keys()):
        raise GistlineError(f"{path} has no [{missing[0]}]. Run spacy init fill-config on it.")
    return config


def fitted_config(path: Path, train: Dataset, lang: str | None, topics: int | str | None) -> str:
    """The config at `path` for a split: with its language and topics, and no idle classifier.

    Without `lang`, a config that is not in English keeps its language. Otherwise it is detected.
    """
    config = _read_config(path)
    stated = None if config["nlp"]["lang"] == "en" else config["nlp"]["lang"]
    config["nlp"]["lang"] = choose_language(lang or stated, train.texts)
    language_stop_words(config["nlp"]["lang"])  # Refuses an unknown language in plain words.
    for name in _made_by(config, _TAGGER):
        if topics == 0:
            _remove(config, name)
        elif topics is not None:
            config["components"][name]["topics"] = topics
    # The columns and labels have been settled, so the reader must not guess at them again.
    options: dict[str, object] = {"text": "text", "label_separator": "none"}
    if train.label_counts():
        options |= {"label": "labels" if train.multilabel else "label", "checked_labels": True}
    else:
        logger.info("There are no labels, so only topics are trained")
        for name in _made_by(config, *_CLASSIFIERS):
            _remove(config, name)
        if not _made_by(config, _TAGGER) or _made_by(config, "textcat", "textcat_multilabel"):
            raise GistlineError(
                "This config needs labels, and the data has none. Choose a label column, or use "
                "the default config with topics above 0."
            )
    set_readers(config, options)
    return config_text(config)


def _made_by(config: Config, *factories: str) -> list[str]:
    blocks = config["components"]
    return [name for name in blocks if blocks[name].get("factory") in factories]


def _remove(config: Config, name: str) -> None:
    is_classifier = config["components"].pop(name)["factory"] in _CLASSIFIERS
    config["nlp"]["pipeline"].remove(name)
    config["initialize"].get("components", {}).pop(name, None)
    weights = config.get("training", {}).get("score_weights", {})
    for score in list(weights):
        if score.startswith("cats_" if is_classifier else "topics_"):
            del weights[score]
