"""Reads files for a trained pipeline, leaning to the columns and labels that it was trained on."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from spacy.language import Language

from gistline.data.dataset import Dataset
from gistline.data.inputs import Paths
from gistline.data.options import ReadOptions
from gistline.data.read import read_splits
from gistline.pipeline.summary import as_in_training, summary_of
from gistline.workflow.predict import decision_of

logger = logging.getLogger("gistline")


def reading_for(nlp: Language, reading: ReadOptions) -> ReadOptions:
    """`reading`, with what the pipeline remembers of its training data to settle any doubt."""
    summary, decision = summary_of(nlp), decision_of(nlp)
    if not (reading.label_map or reading.drop_labels):
        reading = replace(
            reading,
            label_map=summary.get("label_map", {}),
            drop_labels=tuple(summary.get("drop_labels", ())),
            remembered_rules=True,
        )
    # A classifier of spaCy's own has labels too, and no summary.
    return replace(as_in_training(nlp, reading), known_labels=decision.labels if decision else ())


def read_test_rows(nlp: Language, paths: Paths, reading: ReadOptions) -> Dataset:
    """The rows that the input sets apart for testing, or else all of them."""
    rows, test = read_splits(paths, reading_for(nlp, reading))
    log_notes(rows.notes)
    return test or rows


def log_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        logger.warning(note)
