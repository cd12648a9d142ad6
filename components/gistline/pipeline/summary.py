"""What a pipeline's `meta["gistline"]` says of its training data. It holds no text."""

from dataclasses import replace
from typing import Any

from spacy.language import Language

from gistline.data.dataset import Dataset
from gistline.data.fingerprint import fingerprint
from gistline.data.options import ReadOptions


def record_training_data(nlp: Language, dataset: Dataset) -> None:
    nlp.meta["gistline"] = summary_of(nlp) | {
        "texts": len(dataset),
        "mean_characters": round(sum(map(len, dataset.texts)) / len(dataset)),
        "label_counts": dataset.label_counts(),
        "multilabel": dataset.multilabel,
        "text_columns": list(dataset.text_columns),
        "label_column": dataset.label_column,
        "fingerprint": fingerprint(dataset.texts),
    }


def record_label_rules(nlp: Language, reading: ReadOptions) -> None:
    """Keep how label cells became labels, so that more files of the kind are read alike."""
    nlp.meta["gistline"] = summary_of(nlp) | {
        "label_separator": reading.label_separator,
        "label_map": dict(reading.label_map),
        "drop_labels": list(reading.drop_labels),
    }


def as_in_training(nlp: Language, reading: ReadOptions) -> ReadOptions:
    """`reading`, leaning to the columns and labels that `nlp` was trained on."""
    summary = summary_of(nlp)
    return replace(
        reading,
        label_separator=reading.label_separator or summary.get("label_separator"),
        preferred_text=tuple(summary.get("text_columns", ())),
        preferred_label=summary.get("label_column"),
        known_labels=tuple(summary.get("label_counts", ())),
    )


def summary_of(nlp: Language) -> dict[str, Any]:
    """Empty for a pipeline that Gistline did not train."""
    return nlp.meta.get("gistline", {})
