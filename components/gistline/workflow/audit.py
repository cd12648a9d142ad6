"""Finds what is wrong with labelled data: doubtful labels, conflicting repeats, and overlap."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from gistline.data.atomic import PathLike
from gistline.data.dataset import Dataset
from gistline.data.inputs import Paths, path_list
from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset, read_splits
from gistline.data.split import repeat_groups
from gistline.data.write import write_table
from gistline.errors import GistlineError
from gistline.text.language import choose_language
from gistline.workflow.audit_scores import out_of_fold_scores
from gistline.workflow.inputs import log_notes

logger = logging.getLogger("gistline")

MISLABELLED = "probably mislabelled"
CONFLICT = "repeat with another label"
OVERLAP = "test text also in training"
_RELATED_ROWS = 10


class Finding(NamedTuple):
    problem: str
    row: int | str
    """The row's number in its file, or its place from 1 in a list. For overlap, a test row."""
    label: str
    """Several labels are joined by commas."""
    suggested: str | None
    label_score: float | None
    """How likely the given label is, to a model that never saw the row."""
    same_as: str | None
    """The first few training rows with the same text."""
    text: str


@dataclass(frozen=True)
class Audit:
    texts: int
    """How many labelled texts were judged."""
    mislabelled: list[Finding]
    """The most doubtful first."""
    conflicts: list[Finding]
    """The copies of one text stand together."""
    overlap: list[Finding]
    has_test: bool

    @property
    def findings(self) -> list[Finding]:
        return [*self.mislabelled, *self.conflicts, *self.overlap]


def audit(
    texts: Iterable[Any],
    labels: Iterable[Any],
    test_texts: Iterable[Any] | None = None,
    *,
    lang: str | None = None,
    top: int | None = None,
    seed: int = 0,
) -> Audit:
    """Check labelled texts. Rows are numbered from 1.

    test_texts: Texts that are meant to be unseen, to look for among `texts`.
    top: List this many of the most doubtful rows. By default, all on which the model disagrees.
    """
    test = None if test_texts is None else Dataset.from_values(test_texts)
    return _audit(Dataset.from_values(texts, labels), test, lang, top, seed)


def audit_file(
    data: Paths,
    output: PathLike,
    reading: ReadOptions,
    *,
    test: PathLike | None = None,
    lang: str | None = None,
    top: int | None = None,
    seed: int = 0,
) -> Audit:
    """Audit the training rows of `data`, and write the findings as a table to review."""
    inputs = [*path_list(data), *([test] if test else [])]
    notes: list[str] = []
    with write_table(output, list(Finding._fields), inputs=inputs, notes=notes) as write:
        train, held_out = read_splits(data, reading)
        log_notes(train.notes)
        if test:
            # Left to guess afresh, the reader could take another column and find no overlap.
            alike = replace(
                reading, preferred_text=train.text_columns, preferred_label=train.label_column
            )
            held_out = read_dataset(test, alike)
            log_notes(held_out.notes)
        found = _audit(train, held_out, lang, top, seed)
        write([list(finding) for finding in found.findings])
    log_notes(notes)
    return found


def _audit(
    train: Dataset, test: Dataset | None, lang: str | None, top: int | None, seed: int
) -> Audit:
    if top is not None and top < 1:
        raise GistlineError(f"top is {top}. Ask for at least one row.")
    labelled = train.labelled()
    if not labelled.label_counts():
        raise GistlineError("The data has no labels to audit. Choose their column with --label.")
    mislabelled = _mislabelled(labelled, choose_language(lang, labelled.texts), top, seed)
    overlap = [] if test is None else _overlap(train, test)
    return Audit(len(labelled), mislabelled, conflicts(labelled), overlap, test is not None)


def conflicts(dataset: Dataset) -> list[Finding]:
    """Every labelled copy of a text that is labelled in more than one way."""
    findings = []
    for copies in _copies(repeat_groups(dataset.texts)).values():
        indices = [index for index in copies if dataset.labels[index] is not None]
        if len(indices) > 1 and len({frozenset(dataset.labels[i] or ()) for i in indices}) > 1:
            for index in indices:
                others = [other for other in indices[: _RELATED_ROWS + 1] if other != index]
                findings.append(_finding(CONFLICT, dataset, index, _rows(dataset, others)))
    return findings


def _overlap(train: Dataset, test: Dataset) -> list[Finding]:
    groups = repeat_groups([*train.texts, *test.texts])
    in_training = _copies(groups[: len(train)])
    return [
        _finding(OVERLAP, test, index, _rows(train, in_training[group]))
        for index, group in enumerate(groups[len(train) :].tolist())
        if group in in_training
    ]


def _mislabelled(dataset: Dataset, lang: str, top: int | None, seed: int) -> list[Finding]:
    logger.info("Scoring each of %s texts with a model that never saw it", f"{len(dataset):,}")
    judged = out_of_fold_scores(dataset, lang, seed)
    order = np.argsort(-judged.doubts, kind="stable")
    count = int((judged.doubts > 0).sum()) if top is None else top
    return [
        _finding(MISLABELLED, dataset, index)._replace(
            suggested=", ".join(judged.suggested[index]),
            label_score=float(f"{judged.label_scores[index]:.3g}"),
        )
        for index in order[:count].tolist()
    ]


def _copies(groups: np.ndarray) -> dict[int, list[int]]:
    copies = defaultdict(list)
    for index, group in enumerate(groups.tolist()):
        copies[group].append(index)
    return copies


def _rows(dataset: Dataset, indices: list[int]) -> str:
    return ", ".join(str(dataset.rows[index]) for index in indices[:_RELATED_ROWS])


def _finding(problem: str, dataset: Dataset, index: int, same_as: str | None = None) -> Finding:
    label = ", ".join(dataset.labels[index] or ())
    return Finding(problem, dataset.rows[index], label, None, None, same_as, dataset.texts[index])
