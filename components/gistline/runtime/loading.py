"""Reads a saved pipeline's folder into a `Model`, without spaCy."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from confection import Config

from gistline.models.topics.model import TopicModel
from gistline.runtime.migration import upgrade
from gistline.runtime.model import Model
from gistline.runtime.record import TrainingRecord
from gistline.runtime.spec import SPECS, Spec
from gistline.saving import read_state, unpack
from gistline.text.view import Normalization

TOKENIZER = "gistline.Tokenizer.v1"
_HOOKS = ("disabled", "before_creation", "after_creation", "after_pipeline_creation")


def read_model(folder: Path) -> Model | None:
    """None unless the folder has a standard, trained pipeline: any other takes spaCy to run."""
    meta = json.loads((folder / "meta.json").read_bytes())
    spec = _standard_spec(Config().from_disk(folder / "config.cfg"))
    if spec is None or meta["vectors"]["width"]:
        return None

    def load(name: str, key: str, rebuild: Any) -> Any:
        content = read_state(folder / name)
        return unpack(content, lambda state: state[key] and rebuild(state[key]), name, upgrade)

    classifier = topics = None
    if spec.classifier:
        rebuild = partial(spec.classifier.classifier_type().from_state, spec=spec.classifier)
        classifier = load(spec.classifier.component, "classifier", rebuild)
    if spec.topics:
        topics = load(spec.topics.component, "topics", TopicModel.from_state)
    if (spec.classifier and not classifier) or (spec.topics and not topics):
        return None
    name = spec.stop_words.component
    normalization = unpack(read_state(folder / name), Normalization.from_json, name)
    record = TrainingRecord.from_meta(meta)
    return Model(str(spec.lang), spec, normalization, classifier, topics, record, meta)


def _standard_spec(config: Config) -> Spec | None:
    nlp, components = (
        config["nlp"],
        {name: dict(block) for name, block in config["components"].items()},
    )
    if (
        nlp["tokenizer"].get("@tokenizers") != TOKENIZER
        or any(map(nlp.get, _HOOKS))
        or any(block.pop("factory", "") != f"gistline_{name}" for name, block in components.items())
        or not components.keys() <= SPECS.keys()
    ):
        return None
    spec = Spec.of(nlp["lang"], components)
    is_whole = sorted(nlp["pipeline"]) == sorted(part.component for part in spec.parts)
    return spec if is_whole and spec.lemmas.mode != "pos" else None
