"""Scores `doc.cats` under spaCy's names.

spaCy's own scorer counts unlabelled Docs as errors and knows nothing of tuned thresholds.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.training import Example

from gistline.classify.decision import Decision
from gistline.classify.metrics import measure
from gistline.pipeline.examples import gold_labels


def score_cats(examples: Sequence[Example], decision: Decision) -> dict[str, Any]:
    pairs = zip(examples, gold_labels(examples), strict=True)
    labelled = [(example.predicted.cats, gold) for example, gold in pairs if gold is not None]
    if not labelled:
        return {"cats_score": None, "cats_macro_f": None, "cats_f_per_type": None}
    scores = np.array([[cats.get(label, 0) for label in decision.labels] for cats, _ in labelled])
    metrics = measure([gold for _, gold in labelled], decision.name(decision.choose(scores)))
    return under_spacys_names(metrics, decision.multilabel)


def under_spacys_names(metrics: dict[str, Any], multilabel: bool) -> dict[str, Any]:
    """`metrics` is what `measure` gives."""
    return {
        "cats_score": metrics["micro_f1"],
        "cats_score_desc": "micro F" if multilabel else "accuracy",
        "cats_micro_f": metrics["micro_f1"],
        "cats_macro_f": metrics["macro_f1"],
        "cats_f_per_type": {
            label: {"p": own["precision"], "r": own["recall"], "f": own["f1"]}
            for label, own in metrics["per_label"].items()
        },
    }
