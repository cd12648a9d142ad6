"""Chooses the rows that are most worth labelling next, and writes them as a sheet."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from gistline.classify.selection import decision_gaps, most_varied, spelling_vectors
from gistline.data.atomic import PathLike
from gistline.data.copies import copy_groups
from gistline.data.correction_sheets import ADDED_COLUMNS
from gistline.data.corrections import RANDOM, as_batches, matches, read_corrections
from gistline.data.dataset import Dataset
from gistline.data.fingerprint import may_be_among
from gistline.data.inputs import Paths
from gistline.data.options import ReadOptions
from gistline.data.outputs import check_output
from gistline.data.phrases import counted, log_notes
from gistline.data.read import read_tables
from gistline.data.stream import Inputs
from gistline.data.table import distinct_names
from gistline.data.write import write_table
from gistline.errors import GistlineError
from gistline.runtime.model import Model
from gistline.text.batch import Batch
from gistline.workflow.storage import AnyModel, as_model, reading_for

logger = logging.getLogger("gistline")

_RANDOM_SHARE = 0.2
_DOUBTFUL_A_PICK = 5
"""The varied rows are chosen among this many of the most doubtful ones for each row asked for."""
_LABELS_A_CLASS = 2
"""With fewer labels than this for each class, a model's doubts say little."""
# Only a sample of the candidates is scored. It is bounded in rows and, for a network, in
# characters, but has at least `_WEIGHED_A_PICK` rows for each row asked for.
_MOST_WEIGHED, _MOST_CHARACTERS_TO_ENCODE, _WEIGHED_A_PICK = 20_000, 1_000_000, 10
_MOST_ROWS = 5_000


@dataclass
class Suggestion:
    """A text to label. Set its `correction`, and give the list to `gistline.train`."""

    index: int
    """Its place among the texts, from 0."""
    text: str
    suggested: Any
    """The model's guess, if it has one."""
    picked: str
    """Why: "random", "varied" or "doubtful". Only random rows are scored and calibrated on."""
    correction: Any = None


def suggest(
    nlp: AnyModel,
    texts: Iterable[Any],
    n: int = 100,
    *,
    labels: Iterable[Any] | None = None,
    corrections: Any = None,
    seed: int = 0,
) -> list[Suggestion]:
    """The `n` texts most worth labelling next, in random order. None is a repeat or has a label.

    labels: Those that the texts have so far, with None for a text that has none.
    corrections: The earlier batches, as for `gistline.train`.
    """
    model, dataset = as_model(nlp), Dataset.from_values(texts, labels, any_values=True)
    done = _corrected(corrections, reading_for(model, ReadOptions()))
    return _choose(model, dataset.texts, [*dataset.labelled().texts, *done.texts], n, seed)


def suggest_files(
    model: Model,
    paths: Paths,
    output: PathLike,
    reading: ReadOptions,
    *,
    count: int = 100,
    corrections: Sequence[PathLike] = (),
    seed: int = 0,
) -> list[Suggestion]:
    """Write the chosen rows with all their columns, and with those that a person fills in."""
    reading = reading_for(model, reading)
    inputs = Inputs(paths, reading)
    check_output(output, sources := [*inputs.paths, *corrections])
    texts = [text for batch in inputs.batches() for text in batch.texts]
    log_notes(inputs.notes)
    done = _corrected(corrections, reading.like(inputs.text_columns, None, model.labels))
    chosen = _choose(model, texts, [*_labelled_texts(inputs, reading), *done.texts], count, seed)
    wanted, every_row = {it.index for it in chosen}, (batch.cells for batch in inputs.batches())
    cells = {at: row for at, row in enumerate(chain.from_iterable(every_row)) if at in wanted}
    columns, notes = distinct_names([*inputs.columns, *ADDED_COLUMNS]), list[str]()
    choices = {columns[-2]: sorted({*model.labels, *done.label_counts()})}
    with write_table(
        output, columns, inputs=sources, notes=notes, source=inputs, choices=choices
    ) as write:
        write([[*cells[it.index], it.suggested, None, it.picked] for it in chosen])
    log_notes(notes)
    return chosen


def _corrected(corrections: Any, reading: ReadOptions) -> Dataset:
    """The rows of all the batches."""
    batches = [read_corrections(source, reading) for source in as_batches(corrections)]
    texts = [text for batch in batches for text in batch.texts]
    return Dataset(texts, [labels for batch in batches for labels in batch.labels])


def _labelled_texts(inputs: Inputs, reading: ReadOptions) -> list[str]:
    """Labels are looked for only in the column that the user names, or that training read."""
    label = reading.label or reading.preferred_label
    if reading.ignore_labels or not label:
        return []
    wanted = {label} if label in inputs.columns else set(label.split(","))
    tables = [table for table in inputs.tables if reading.label or wanted <= set(table.columns)]
    if not tables:
        return []
    options = replace(reading, label=label, checked_labels=True, label_map={}, drop_labels=())
    return read_tables(tables, options)[0].labelled().texts


def _choose(
    model: Model, texts: list[str], labelled: list[str], count: int, seed: int
) -> list[Suggestion]:
    if not 1 <= count <= _MOST_ROWS:
        raise GistlineError(f"-n is {count:,}. Ask for 1 to {_MOST_ROWS:,} rows at a time.")
    labels_so_far = max(len(labelled), sum(model.record.label_counts.values()))
    generator = np.random.default_rng([seed, labels_so_far])
    rows = generator.permutation(_candidates(model, texts, labelled, count))
    if len(rows) < count:
        logger.warning("Only %s left to label.", counted(len(rows), "distinct text"))
    rows = _weighed(model, texts, rows, count)
    pool, random = [texts[row] for row in rows], round(_RANDOM_SHARE * min(count, len(rows)))
    if len(rows) <= count:  # All are taken, so none biases a score, and all count as random.
        random = len(rows)
    places, reason = np.arange(random, len(rows)), "varied"
    if len(places):
        covered = [labelled[row] for row in generator.permutation(len(labelled))[: 2 * count]]
        batch, classifier = Batch(pool), model.classifier
        if classifier and labels_so_far >= _LABELS_A_CLASS * len(model.labels):
            gaps = decision_gaps(_scores(model, batch), classifier.readout.decision.multilabel)
            order = np.argsort(gaps[places], kind="stable")
            places, reason = places[order[: _DOUBTFUL_A_PICK * count]], "doubtful"
            covered = []
        vectors, known = _vectors(model, batch, places, covered, seed)
        places = places[most_varied(vectors, count - random, known, seed)]
    reasons = [RANDOM] * random + [reason] * len(places)
    rows = np.append(rows[:random], rows[places]).tolist()
    chosen = [texts[row] for row in rows]
    guesses = model.predict(chosen).predicted if model.labels else [None] * len(rows)
    found = list(map(Suggestion, rows, chosen, guesses, reasons))
    return [found[place] for place in generator.permutation(len(found))]


def _candidates(model: Model, texts: list[str], labelled: list[str], count: int) -> np.ndarray:
    """One row of each text that is not blank, and of which no copy has a label."""
    groups = copy_groups([*texts, *labelled])
    groups, labelled_groups = groups[: len(texts)], groups[len(texts) :]
    is_done = np.isin(groups, labelled_groups) | np.isin(*matches(texts, labelled))
    record, learned = model.record, model.record.fingerprint
    # The model may have learned from labels that were not given here. Its fingerprint also rules
    # out a few new texts by chance, which matters only where there are few to choose from.
    if isinstance(learned, str) and sum(record.label_counts.values()) > is_done.sum():
        hits, chance = may_be_among(texts, learned)
        if (~hits).sum() >= 3 * count or hits.sum() > 2 * chance * len(texts) + 5:
            is_done |= hits
    firsts = np.unique(groups, return_index=True)[1]
    firsts = firsts[~np.isin(groups[firsts], groups[is_done])]
    rows = np.array([row for row in firsts.tolist() if texts[row].strip()], int)
    if not len(rows):
        raise GistlineError(
            "Every text is blank or has a label already, so there is nothing to suggest. "
            "Give texts without labels."
        )
    return rows


def _weighed(model: Model, texts: list[str], rows: np.ndarray, count: int) -> np.ndarray:
    """The first of `rows`: as many as are quick to score."""
    size = _MOST_WEIGHED
    if model.classifier and model.classifier.uses_all_cores:
        characters = np.cumsum([len(texts[row]) for row in rows[:size]])
        size = int(characters.searchsorted(_MOST_CHARACTERS_TO_ENCODE))
    return rows[: max(size, _WEIGHED_A_PICK * count)]


def _scores(model: Model, batch: Batch) -> np.ndarray:
    """A network scores `batch` itself, so that `_vectors` need not encode its texts again."""
    if model.classifier and model.classifier.uses_all_cores:
        logger.info("Weighing %s", counted(len(batch), "text"))
        return model.classifier.score(batch)[0]
    return model.predict(batch.texts).scores


def _vectors(
    model: Model, batch: Batch, places: np.ndarray, covered: list[str], seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The vectors of the texts at `places` in `batch`, and those of the `covered` texts."""
    if model.classifier and (vectors := model.classifier.vectors(batch)) is not None:
        known = model.classifier.vectors(Batch(covered))
        assert known is not None
        return vectors[places], known
    vectors = spelling_vectors([*(batch.texts[place] for place in places), *covered], seed)
    return vectors[: len(places)], vectors[len(places) :]
