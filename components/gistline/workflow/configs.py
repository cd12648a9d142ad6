"""The `spacy train` configs that a project starts with, and how one is fitted to its data."""

import logging
import re
from pathlib import Path
from typing import Any

from spacy.util import CONFIG_SECTION_ORDER
from thinc.api import Config

from gistline.data.dataset import Dataset
from gistline.data.phrases import listed
from gistline.errors import GistlineError
from gistline.pipeline.assembly import CLASSIFIERS, COMPONENTS, assemble, training_config
from gistline.text.language import choose_language, language_stop_words

logger = logging.getLogger("gistline")

_TAGGER = "gistline_topic_tagger"
_CLASSIFIERS = [f"gistline_{name}" for name in CLASSIFIERS.values()]


def project_configs() -> dict[str, Config]:
    """By file name, without ".cfg"."""
    everything: dict[str, dict[str, Any]] = {name: {} for name in COMPONENTS}
    classifier = {name: own for name, own in everything.items() if name != "topic_tagger"}
    topics = {name: own for name, own in everything.items() if name != "ngram_textcat"}
    pipelines = {
        "default": assemble("en", everything),
        "classifier": assemble("en", classifier),
        "classifier_fixed": assemble("en", classifier | {"ngram_textcat": {"tune": False}}),
        "topics": assemble("en", topics),
        "chinese": assemble("zh", everything),
    }
    for model, name in CLASSIFIERS.items():
        if name not in COMPONENTS:
            pipelines[model] = assemble("en", topics | {name: {}})
    return {name: training_config(nlp) for name, nlp in pipelines.items()}


def config_text(config: Config) -> str:
    """With the sections in spaCy's usual order, each followed by its subsections."""

    def place(block: str) -> tuple[int, list[str]]:
        path = block[1 : block.index("]")].split(".")
        return [*CONFIG_SECTION_ORDER, path[0]].index(path[0]), path

    blocks = re.split(r"\n\n(?=\[)", config.to_str(interpolate=False))
    return "\n\n".join(sorted(blocks, key=place)) + "\n"


def read_config(path: Path) -> Config:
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


def fit_config(config: Config, train: Dataset, lang: str | None, topics: int | str | None) -> None:
    """Set the language and topics, and leave the classifier out if there are no labels.

    Without `lang`, a config that is not in English keeps its language. Otherwise it is detected.
    """
    own = None if config["nlp"]["lang"] == "en" else config["nlp"]["lang"]
    config["nlp"]["lang"] = choose_language(lang or own, train.texts)
    language_stop_words(config["nlp"]["lang"])  # Refuses an unknown language in plain words.
    for name in _made_by(config, _TAGGER):
        if topics == 0:
            _remove(config, name)
        elif topics is not None:
            config["components"][name]["topics"] = topics
    if not train.label_counts():
        logger.info("There are no labels, so only topics are trained")
        for name in _made_by(config, *_CLASSIFIERS):
            _remove(config, name)
        if not _made_by(config, _TAGGER) or _made_by(config, "textcat", "textcat_multilabel"):
            raise GistlineError(
                "This config needs labels, and the data has none. Choose a label column, or use "
                "the default config with topics above 0."
            )


def _made_by(config: Config, *factories: str) -> list[str]:
    return [name for name, own in config["components"].items() if own.get("factory") in factories]


def _remove(config: Config, name: str) -> None:
    is_classifier = config["components"].pop(name)["factory"] in _CLASSIFIERS
    config["nlp"]["pipeline"].remove(name)
    config["initialize"].get("components", {}).pop(name, None)
    weights = config.get("training", {}).get("score_weights", {})
    for score in list(weights):
        if score.startswith("cats_" if is_classifier else "topics_"):
            del weights[score]
