"""The model card that a packaged pipeline carries. It holds no training text."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language

from gistline.data.phrases import counted
from gistline.pipeline.ngram_textcat import NgramTextcat
from gistline.pipeline.summary import summary_of
from gistline.pipeline.topic_tagger import TopicTagger
from gistline.workflow.parts import find
from gistline.workflow.predict import decision_of

_MARKDOWN = re.compile(r"[\\`*_\[\]|#!~$]")
_HELD_OUT_SCORES = {"accuracy": "Accuracy", "macro_f1": "Macro F1", "micro_f1": "Micro F1"}
_DEVELOPMENT_SCORES = {
    "cats_micro_f": "Micro F1",
    "cats_macro_f": "Macro F1",
    "topics_npmi": "Topic coherence (NPMI)",
}


def model_card(nlp: Language) -> str:
    """Markdown: what the pipeline does, its training data, its scores and its settings."""
    sections = {
        "Training data": _training_data(summary_of(nlp)),
        "Scores": _scores(nlp),
        "Topics": _topics(nlp),
        "Settings": _settings(nlp),
        "Limits": [
            "The pipeline knows only the language and the subjects of its training data, and "
            "repeats any bias in them. Evaluate it on your own texts before you rely on it.",
            "It stores no documents, but its vocabulary has words and phrases from the data.",
        ],
    }
    blocks = [f"# {_plain(nlp.lang)}\\_{_plain(nlp.meta['name'])}", _purpose(nlp)]
    for title, own in sections.items():
        blocks += [f"## {title}", *own] if own else []
    return "\n\n".join(blocks) + "\n"


def _purpose(nlp: Language) -> str:
    jobs = []
    if decision := decision_of(nlp):
        how_many = "any" if decision.multilabel else "one"
        jobs.append(f"gives a text {how_many} of {counted(len(decision.labels), 'label')}")
    if tagger := find(nlp, TopicTagger):
        jobs.append(f"describes a text as a mix of {counted(len(tagger.fitted.names), 'topic')}")
    does = f" It {' and '.join(jobs)}." if jobs else ""
    return f"A spaCy pipeline made with Gistline, version {_plain(nlp.meta['version'])}.{does}"


def _training_data(summary: dict[str, Any]) -> list[str]:
    if "texts" not in summary:
        return ["No summary of the training data was recorded."]
    total, counts = summary["texts"], summary["label_counts"]
    blocks = [f"{counted(total, 'text')} of {summary['mean_characters']:,} characters on average."]
    rows = [(label, f"{count:,}", f"{count / total:.1%}") for label, count in counts.items()]
    return blocks + _table(("Label", "Texts", "Share"), rows)


def _scores(nlp: Language) -> list[str]:
    blocks: list[str] = []
    if held_out := summary_of(nlp).get("held_out"):
        rows = [(name, f"{held_out[key]:.3f}") for key, name in _HELD_OUT_SCORES.items()]
        by_label = [
            (label, *(f"{own[key]:.3f}" for key in ("precision", "recall", "f1")), own["support"])
            for label, own in held_out["per_label"].items()
        ]
        blocks += ["On texts that were held out of training:", *_table(("Score", "Value"), rows)]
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
    textcat = find(nlp, NgramTextcat)
    if textcat and (validation := textcat.fitted.validation):
        blocks.append(
            f"Micro F1 was {validation['score']:.3f} in cross-validation on "
            f"{counted(int(validation['texts']), 'training text')}. These texts also guided the "
            "settings, so the figure may be a little high."
        )
    return blocks or ["No scores were recorded. `gistline evaluate` measures them."]


def _topics(nlp: Language) -> list[str]:
    if (tagger := find(nlp, TopicTagger)) is None:
        return []
    shares = (f"{weight:.1%}" for weight in tagger.fitted.weights)
    return _table(("Topic", "Share of the words"), zip(tagger.fitted.names, shares, strict=True))


def _settings(nlp: Language) -> list[str]:
    rows = []
    for name in nlp.pipe_names:
        options = _flatten(nlp.get_pipe_config(name))
        rows.append((name, ", ".join(options)))
    blocks = _table(("Component", "Settings"), rows)
    if textcat := find(nlp, NgramTextcat):
        members = (f"- {_plain(own.settings.describe())}" for own in textcat.fitted.members)
        blocks += ["The classifier that was fitted:", "\n".join(members)]
        thresholds = [(label, f"{score:g}") for label, score in textcat.thresholds.items()]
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
