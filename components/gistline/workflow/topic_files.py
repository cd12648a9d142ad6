"""The `topics` command's job: edit a saved pipeline's topics, and describe them on some files."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spacy.language import Language

from gistline.data.cells import cell_text
from gistline.data.dataset import Dataset
from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset
from gistline.errors import GistlineError
from gistline.pipeline.topic_tagger import TopicTagger
from gistline.workflow.inputs import log_notes, reading_for
from gistline.workflow.parts import need
from gistline.workflow.storage import save_pipeline

logger = logging.getLogger("gistline")


def edit_and_save(
    nlp: Language, model: Path, renames: Sequence[str], merges: Sequence[str]
) -> None:
    """Apply edits such as "3=delivery" and "2,5=food", and save them. Ids are those before any."""
    if not model.is_dir():
        raise GistlineError(f"{model} is installed. Edit its folder, and package it again.")
    tagger = need(nlp, TopicTagger)
    for rename in renames:
        topic, equals, name = rename.partition("=")
        if not equals:
            raise GistlineError(f'--rename "{rename}" has no "=". Write it as in 3=delivery.')
        tagger.rename(topic.strip(), name.strip())
    before = tagger.fitted
    for merge in merges:
        topics, _, name = merge.partition("=")
        names = [before.names[before.find(topic.strip())] for topic in topics.split(",")]
        tagger.merge(names, name.strip() or None)
    save_pipeline(nlp, model)
    logger.info("Saved the changes to %s", model)


def read_grouped(
    nlp: Language, paths: Sequence[Path], reading: ReadOptions, by: str | None
) -> Dataset:
    """The texts, with the values of the column `by` for labels; or else their labels, if any."""
    reading = reading_for(nlp, reading)
    if by is not None:
        reading = replace(reading, keep=(by,), ignore_labels=True)
    dataset = read_dataset(paths, reading)
    log_notes(dataset.notes)
    if by is None:
        return dataset
    (cells,) = dataset.columns.values()
    groups = Dataset.from_values(dataset.texts, map(cell_text, cells), any_values=True)
    return replace(dataset, labels=groups.labels, multilabel=False)
