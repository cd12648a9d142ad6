"""Finds what is wrong with labelled data: doubtful labels, conflicting repeats, and overlap."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gistline.classify.classifier import Task
from gistline.classify.decision import Decision
from gistline.classify.folds import FOLDS
from gistline.classify.metrics import SIGNIFICANT_Z, lead_over_chance
from gistline.classify.ratings import rating_scale, steps_apart
from gistline.classify.targets import Targets
from gistline.data.atomic import PathLike
from gistline.data.correction_sheets import CORRECTION
from gistline.data.dataset import Dataset
from gistline.data.inputs import Paths, path_list
from gistline.data.options import ReadOptions
from gistline.data.phrases import log_notes
from gistline.data.read import read_dataset, read_splits
from gistline.data.repeats import repeat_groups
from gistline.data.write import write_table
from gistline.errors import GistlineError
from gistline.fitting import normalization_of
from gistline.models.registry import DEFAULT
from gistline.runtime.spec import Spec, make_spec
from gistline.text.corpus import Corpus

logger = logging.getLogger("gistline")

MISLABELLED = "probably mislabelled"
CONFLICT = "repeat with another label"
OVERLAP = "test text also in training"
_RELATED_ROWS = 10
_SURE_SCORE = 0.9
# A multi-label row has many chances to look wrong, so it takes 4 to 1 against one of its labels.
_MULTILABEL_ODDS = 4
# A model that agrees with the labels less than this is itself wrong in most rows that it disputes.
_USEFUL_KAPPA = 0.25
# The odds at which a neighbouring rating casts doubt on a label. Labels count as ratings only if
# neighbours score `_NEIGHBOURS_LEAD` times as much as other labels do.
_NEIGHBOUR_ODDS, _NEIGHBOURS_LEAD = 30, 2


class AuditRow(NamedTuple):
    """One row of the audit's table."""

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
    """The findings, by kind."""

    texts: int
    """How many labelled texts were judged."""
    mislabelled: list[AuditRow]
    """The most doubtful first."""
    conflicts: list[AuditRow]
    """The copies of one text stand together."""
    overlap: list[AuditRow]
    has_test: bool
    can_judge: bool
    """False if the model is too near guessing to doubt any label."""

    @property
    def findings(self) -> list[AuditRow]:
        """Of all kinds, in the table's order."""
        return [*self.mislabelled, *self.conflicts, *self.overlap]


def audit(
    texts: Iterable[Any],
    labels: Iterable[Any],
    test_texts: Iterable[Any] | None = None,
    *,
    lang: str | None = None,
    top: int | None = None,
    seed: int = 0,
    model: str = DEFAULT,
    base_model: str | None = None,
) -> Audit:
    """Check labelled texts. Rows are numbered from 1.

    test_texts: Texts that are meant to be unseen, to look for among `texts`.
    top: List this many of the most doubtful rows. By default, those that are clearly disputed.
    model: "ngrams", or "encoder", which is slower and judges few or short texts better.
    """
    spec = make_spec(model, lang, seed=seed, base_model=base_model)
    test = None if test_texts is None else Dataset.from_values(test_texts)
    return _audit(Dataset.from_values(texts, labels), test, spec, top)


def audit_file(
    data: Paths,
    output: PathLike,
    reading: ReadOptions,
    *,
    test: PathLike | None = None,
    lang: str | None = None,
    top: int | None = None,
    seed: int = 0,
    model: str = DEFAULT,
    base_model: str | None = None,
) -> Audit:
    """Audit the training rows of `data`, and write the findings as a table to review."""
    spec = make_spec(model, lang, seed=seed, base_model=base_model)
    inputs = [*path_list(data), *([test] if test else [])]
    notes: list[str] = []
    with write_table(output, [*AuditRow._fields, CORRECTION], inputs=inputs, notes=notes) as write:
        train, held_out = read_splits(data, reading)
        train.log_notes()
        if test:
            held_out = read_dataset(test, train.reading_alike(reading))
            held_out.log_notes()
        found = _audit(train, held_out, spec, top)
        write([[*finding, None] for finding in found.findings])
    log_notes(notes)
    return found


def _audit(train: Dataset, test: Dataset | None, spec: Spec, top: int | None) -> Audit:
    if top is not None and top < 1:
        raise GistlineError(f"top is {top}. Ask for at least one row.")
    labelled = train.labelled()
    if not labelled.label_counts():
        raise GistlineError("The data has no labels to audit. Choose their column with --label.")
    mislabelled, can_judge = _mislabelled(labelled, spec, top)
    overlap = [] if test is None else _overlap(train, test)
    return Audit(len(labelled), mislabelled, _conflicts(labelled), overlap, bool(test), can_judge)


def conflicting_repeats(dataset: Dataset) -> Iterator[list[int]]:
    """For each text that is labelled in more than one way, the positions of its labelled rows."""
    for copies in _copies(repeat_groups(dataset.texts)).values():
        indices = [index for index in copies if dataset.labels[index] is not None]
        if len(indices) > 1 and len({frozenset(dataset.labels[i] or ()) for i in indices}) > 1:
            yield indices


def _conflicts(dataset: Dataset) -> list[AuditRow]:
    findings = []
    for indices in conflicting_repeats(dataset):
        for index in indices:
            others = [other for other in indices[: _RELATED_ROWS + 1] if other != index]
            findings.append(_audit_row(CONFLICT, dataset, index, _rows(dataset, others)))
    return findings


def _overlap(train: Dataset, test: Dataset) -> list[AuditRow]:
    groups = repeat_groups([*train.texts, *test.texts])
    in_training = _copies(groups[: len(train)])
    return [
        _audit_row(OVERLAP, test, index, _rows(train, in_training[group]))
        for index, group in enumerate(groups[len(train) :].tolist())
        if group in in_training
    ]


def _mislabelled(dataset: Dataset, spec: Spec, top: int | None) -> tuple[list[AuditRow], bool]:
    """The doubtful rows, and whether the model is good enough to judge any."""
    if len(np.unique(repeat_groups(dataset.texts))) < FOLDS or spec.classifier is None:
        raise GistlineError(f"An audit needs at least {FOLDS} different labelled texts. Add more.")
    task = Task.of(dataset, Corpus(dataset.texts), normalization_of(spec, dataset))
    logger.info("Scoring each of %s texts with a model that never saw it", f"{len(dataset):,}")
    scores = spec.classifier.classifier_type().out_of_fold_scores(task, spec.classifier)
    targets, given = task.targets, task.targets.dense()
    if targets.multilabel:  # A row is as likely as its least likely yes or no.
        likelihoods = np.where(given, scores, 1 - scores * targets.known()).min(axis=1)
        rivals = (1 - likelihoods) / _MULTILABEL_ODDS
    else:
        rival_scores = np.where(given, 0, scores) / _odds_to_doubt(scores, targets)
        likelihoods, rivals = scores[given], rival_scores.max(axis=1)
    odds_against = (rivals + 1e-12) / (likelihoods + 1e-12)
    decision = Decision(targets.labels, targets.multilabel, {}, bool(given.any(axis=1).all()))
    suggested = decision.name(decision.choose(scores))
    kappa, z = lead_over_chance(decision.name(given), suggested)
    can_judge = bool(kappa >= _USEFUL_KAPPA and z > SIGNIFICANT_Z)
    if not targets.multilabel:  # Of a doubted row, name the label that casts the doubt.
        for row in np.flatnonzero(odds_against > 1).tolist():
            suggested[row] = [targets.labels[rival_scores[row].argmax()]]
    ranked = np.argsort(-odds_against, kind="stable")
    is_doubtful = (odds_against > 1) & (targets.multilabel or _has_confident_rival(scores, given))
    listed = ranked[:top] if top else ranked[is_doubtful[ranked] & can_judge]
    return [
        _audit_row(MISLABELLED, dataset, row)._replace(
            suggested=", ".join(suggested[row]), label_score=float(f"{likelihoods[row]:.3g}")
        )
        for row in listed.tolist()
    ], can_judge


def _has_confident_rival(scores: np.ndarray, given: np.ndarray) -> np.ndarray:
    """For each row, whether another label scores as high as it does on average in its own rows.

    This is the threshold of confident learning (Northcutt, Jiang and Chuang 2021). It leaves out
    the rows on which the model merely hesitates.
    """
    usual = np.minimum(scores.mean(axis=0, where=given), _SURE_SCORE)
    return ((scores >= usual) & ~given).any(axis=1)


def _odds_to_doubt(scores: np.ndarray, targets: Targets) -> np.ndarray | float:
    """For each row and label, the odds at which that label casts doubt on the row's own.

    People differ by a step on a rating scale, so a neighbouring rating needs overwhelming odds,
    and one further away must outscore the row's rating and its neighbours together.
    Numbers that only name classes do not count: their neighbours score no more than other labels.
    """
    if (scale := rating_scale(targets.labels)) is None:
        return 1.0
    steps = steps_apart(scale[targets.dense().argmax(axis=1), None], scale, scale)
    near, far = scores[steps == 1], scores[steps > 1]
    if not (len(near) and len(far)) or near.mean() < _NEIGHBOURS_LEAD * far.mean():
        return 1.0
    nearby = (scores * (steps <= 1)).sum(axis=1) / (scores[steps == 0] + 1e-12)
    return np.where(steps == 1, _NEIGHBOUR_ODDS, np.maximum(nearby, 1)[:, None])


def _copies(groups: np.ndarray) -> dict[int, list[int]]:
    copies = defaultdict(list)
    for index, group in enumerate(groups.tolist()):
        copies[group].append(index)
    return copies


def _rows(dataset: Dataset, indices: list[int]) -> str:
    return ", ".join(str(dataset.rows[index]) for index in indices[:_RELATED_ROWS])


def _audit_row(problem: str, dataset: Dataset, index: int, same_as: str | None = None) -> AuditRow:
    label = ", ".join(dataset.labels[index] or ())
    return AuditRow(problem, dataset.rows[index], label, None, None, same_as, dataset.texts[index])
