"""The model card that a packaged pipeline carries. It holds no training text."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language

from gistline.data.phrases import counted
from gistline.runtime.model import Model
from gistline.runtime.record import TrainingRecord
from gistline.workflow.storage import AnyModel, as_model, as_pipeline

_MARKDOWN = re.compile(r"[\\`*_\[\]|#!~$]")
_HELD_OUT_SCORES = {"accuracy": "Accuracy", "macro_f1": "Macro F1", "micro_f1": "Micro F1"}
_DEVELOPMENT_SCORES = {
    "cats_micro_f": "Micro F1",
    "cats_macro_f": "Macro F1",
    "topics_npmi": "Topic coherence (NPMI)",
}


def model_card(nlp: AnyModel) -> str:
    """Markdown: what the pipeline does, its training data, its scores and its settings."""
    model, nlp = as_model(nlp), as_pipeline(nlp)
    sections = {
        "Training data": _training_data(model.record),
        "Scores": _scores(model, nlp),
        "Topics": _topics(model),
        "Settings": _settings(model, nlp),
        "Limits": [
            "The pipeline knows only the language and the subjects of its training data, and "
            "repeats any bias in them. Evaluate it on your own texts before you rely on it.",
            "It stores no documents, but its vocabulary has words and phrases from the data.",
        ],
    }
    blocks = [f"# {_plain(nlp.lang)}\\_{_plain(nlp.meta['name'])}", _purpose(model, nlp)]
    for title, section in sections.items():
        blocks += [f"## {title}", *section] if section else []
    return "\n\n".join(blocks) + "\n"


def _purpose(model: Model, nlp: Language) -> str:
    jobs = []
    if decision := model.decision:
        how_many = "any" if decision.multilabel else "one"
        jobs.append(f"gives a text {how_many} of {counted(len(decision.labels), 'label')}")
    if model.topics:
        jobs.append(f"describes a text as a mix of {counted(len(model.topics.names), 'topic')}")
    does = f" It {' and '.join(jobs)}." if jobs else ""
    return f"A spaCy pipeline made with Gistline, version {_plain(nlp.meta['version'])}.{does}"


def _training_data(record: TrainingRecord) -> list[str]:
    if not record.texts:
        return ["No summary of the training data was recorded."]
    total, counts = record.texts, record.label_counts
    blocks = [f"{counted(total, 'text')} of {record.mean_characters:,} characters on average."]
    rows = [(label, f"{count:,}", f"{count / total:.1%}") for label, count in counts.items()]
    return blocks + _table(("Label", "Texts", "Share"), rows)


def _scores(model: Model, nlp: Language) -> list[str]:
    blocks: list[str] = []
    if held_out := model.record.held_out:
        rows = [(name, f"{held_out[key]:.3f}") for key, name in _HELD_OUT_SCORES.items()]
        by_label = [
            (label, *(f"{row[key]:.3f}" for key in ("precision", "recall", "f1")), row["support"])
            for label, row in held_out["per_label"].items()
        ]
        source = "On texts that were held out of training"
        if folds := held_out.get("folds"):
            source += f", in turn, by {folds}-fold cross-validation"
        blocks += [f"{source}:", *_table(("Score", "Value"), rows)]
        if held_out.get("refitted"):
            blocks.append("The pipeline was then trained again, with those texts included.")
        return blocks + _table(("Label", "Precision", "Recall", "F1", "Texts"), by_label)
    known = nlp.meta.get("performance", {})
    rows = [
        (name, f"{known[key]:.3f}")
        for key, name in _DEVELOPMENT_SCORES.items()
        if known.get(key) is not None
    ]
    if rows:
        blocks += ["On the development set:", *_table(("Score", "Value"), rows)]
    if model.classifier and "score" in (validation := model.classifier.readout.validation):
        blocks.append(
            f"Micro F1 was {validation['score']:.3f} in cross-validation on "
            f"{counted(int(validation['texts']), 'training text')}. These texts also guided the "
            "settings, so the figure may be a little high."
        )
    return blocks or ["No scores were recorded. `gistline evaluate` measures them."]


def _topics(model: Model) -> list[str]:
    if model.topics is None:
        return []
    shares = (f"{weight:.1%}" for weight in model.topics.weights)
    return _table(("Topic", "Share of the words"), zip(model.topics.names, shares, strict=True))


def _settings(model: Model, nlp: Language) -> list[str]:
    rows = []
    for name in nlp.pipe_names:
        options = _flatten(nlp.get_pipe_config(name))
        rows.append((name, ", ".join(options)))
    blocks = _table(("Component", "Settings"), rows)
    if parts := model.classifier and model.classifier.describe():
        members = (f"- {_plain(part)}" for part in parts)
        blocks += ["The classifier that was fitted:", "\n".join(members)]
    if model.decision:
        thresholds = [(label, f"{score:g}") for label, score in model.decision.thresholds.items()]
        if len({score for _, score in thresholds}) == 1 < len(thresholds):
            thresholds = [(counted(len(thresholds), "label"), thresholds[0][1])]
        blocks += _table(("Label", "Predicted from a score of"), thresholds)
    return blocks


def _flatten(config: dict[str, Any], prefix: str = "") -> list[str]:
    """Each option that is set, as in "settings.C = 1"."""
    options = []
    for key, value in config.items():
        if isinstance(value, dict):
            options += _flatten(value, f"{prefix}{key}.")
        elif key != "factory" and value not in (None, []):
            options.append(f"{prefix}{key} = {json.dumps(value, ensure_ascii=False)}")
    return options


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """One block, or none if there are no rows."""
    lines = [f"| {' | '.join(map(_plain, row))} |" for row in (header, *rows)]
    rule = "|" + "---|" * len(header)
    return ["\n".join([lines[0], rule, *lines[1:]])] if lines[1:] else []


def _plain(value: object) -> str:
    """`value` on one line, with nothing that Markdown would read as markup."""
    text = " ".join(str(value).split()).replace("&", "&amp;").replace("<", "&lt;")
    return _MARKDOWN.sub(r"\\\g<0>", text)
