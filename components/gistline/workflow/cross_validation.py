"""Scores a model of a small dataset on every labelled row, by nested cross-validation."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from gistline.classify.folds import FOLDS
from gistline.classify.intervals import cross_validation_interval
from gistline.data.copies import copy_groups
from gistline.data.dataset import Dataset
from gistline.data.phrases import counted, log_notes
from gistline.data.split import coverage_warnings, fold_numbers, label_strata
from gistline.errors import GistlineError
from gistline.fitting import fit
from gistline.runtime.evaluation import CurvePoint, Evaluation
from gistline.runtime.model import Model
from gistline.runtime.prediction import Prediction
from gistline.runtime.spec import Spec

logger = logging.getLogger("gistline")

_SMALL_DATA = 1_500
"""From this many labelled rows up, a held-out fifth gives a steady score."""
_ROWS_FOR_ONE_ROUND = 500
"""With fewer rows the luck of the folds matters, so the median of three rounds is reported."""
_FEWEST_ROWS_FOR_A_CURVE = 40


def wants_cross_validation(dataset: Dataset, spec: Spec) -> bool:
    """Whether there are too few labelled rows to hold some out, and the model is cheap to refit."""
    rows = sum(labels is not None for labels in dataset.labels)
    is_cheap = bool(spec.classifier and spec.classifier.refits)
    return is_cheap and any(dataset.labels) and rows < _SMALL_DATA


def cross_validate(model: Model, dataset: Dataset, seed: int) -> Evaluation | None:
    """Estimate how `model`, which was fitted on `dataset`, does on new texts.

    Each fold is answered by a model that was tuned, fitted and calibrated on the other folds.
    There is no estimate if no label has two different texts.
    """
    dataset = dataset.labelled()
    rows = np.flatnonzero(~_is_only_example(dataset))
    tested = dataset.take(rows)
    log_notes(coverage_warnings(dataset, tested))
    if not any(tested.labels):
        return None
    logger.info("Scoring %s by cross-validation", counted(len(tested), "row"))
    seeds = np.random.SeedSequence(seed).generate_state(3).tolist()
    seeds = seeds if len(dataset) < _ROWS_FOR_ONE_ROUND else seeds[:1]
    rounds = [_one_round(model, dataset, rows, round_seed) for round_seed in seeds]
    scores = sorted(rounds, key=lambda scores: scores.accuracy)[len(rounds) // 2]
    distinct = len(np.unique(copy_groups(tested.texts)))
    last = CurvePoint(round(len(dataset) - len(tested) / scores.folds), scores.accuracy)
    smaller = _smaller_fits(model, dataset, rows, seed)
    return replace(
        scores,
        accuracy_interval=cross_validation_interval(scores.accuracy, distinct),
        learning_curve=[*smaller, last] if smaller else [],
    )


def _one_round(model: Model, dataset: Dataset, rows: np.ndarray, seed: int) -> Evaluation:
    """Deal `rows` into folds, and score each fold with a model of everything else."""
    assert model.decision
    folds = _fold_numbers(dataset, rows, FOLDS, seed)
    parts = [folds == fold for fold in np.unique(folds[rows])]
    found = [_fit_on(model, dataset, ~part).predict(_texts(dataset, part)) for part in parts]
    prediction = _merged(found, [part[rows] for part in parts], model.labels)
    return replace(Evaluation.of(dataset.take(rows), prediction, model.decision), folds=len(parts))


def _is_only_example(dataset: Dataset) -> np.ndarray:
    """Whether a row and its copies are all that its class has. Such rows are always trained on."""
    if dataset.multilabel:
        return np.zeros(len(dataset), bool)
    strata, groups = label_strata(dataset), copy_groups(dataset.texts)
    pairs = np.unique(np.column_stack([strata, groups]), axis=0)
    is_only = np.bincount(pairs[:, 0])[strata] == 1
    return np.isin(groups, groups[is_only])


def _fold_numbers(dataset: Dataset, rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A fold for each of `rows`, and -1 for the other rows."""
    folds, dealt = np.full(len(dataset), -1), dataset.take(rows)
    folds[rows] = fold_numbers(dealt.texts, label_strata(dealt), count, seed)
    return folds


def _smaller_fits(model: Model, dataset: Dataset, rows: np.ndarray, seed: int) -> list[CurvePoint]:
    """The mean accuracy of models of a quarter and of a half of `rows`, each on the remainder."""
    assert model.decision
    points = []
    for count in (4, 2) if len(rows) >= _FEWEST_ROWS_FOR_A_CURVE else ():
        folds, accuracies = _fold_numbers(dataset, rows, count, seed), []
        with suppress(GistlineError):  # So few rows may share no term, or have a single label.
            for fold in range(count):
                is_trained = np.isin(folds, (fold, -1))
                unseen = dataset.take(np.flatnonzero(~is_trained))
                if any(unseen.labels):
                    found = _fit_on(model, dataset, is_trained).predict(unseen.texts)
                    accuracies.append(Evaluation.of(unseen, found, model.decision).accuracy)
        if len(accuracies) == count:
            size = len(dataset) - len(rows) + round(len(rows) / count)
            points.append(CurvePoint(size, float(np.mean(accuracies))))
    return points


def _fit_on(model: Model, dataset: Dataset, is_trained: np.ndarray) -> Model:
    """A classifier like that of `model`, with every choice made afresh on some of the rows."""
    assert model.classifier
    with _quietly():
        return fit(
            dataset.take(np.flatnonzero(is_trained)),
            replace(model.spec, topics=None),
            previous=model.classifier.without_choices(),
            normalization=model.normalization,
        )


def _texts(dataset: Dataset, is_chosen: np.ndarray) -> list[str]:
    return [dataset.texts[row] for row in np.flatnonzero(is_chosen)]


def _merged(found: list[Prediction], parts: list[np.ndarray], labels: list[str]) -> Prediction:
    """The folds' predictions in the order of the rows. A label that a fold lacked scores 0."""
    scores = np.zeros((len(parts[0]), len(labels)), np.float32)
    for fold, part in zip(found, parts, strict=True):
        scores[np.ix_(part, [labels.index(label) for label in fold.labels])] = fold.scores
    order = np.argsort(np.concatenate(list(map(np.flatnonzero, parts))))
    merged: dict[str, Any] = {"labels": labels, "scores": scores, "topic_names": []}
    for name in vars(found[0]).keys() - merged.keys():  # Each has an item for each text.
        columns = [getattr(fold, name) for fold in found]
        if any(column is None for column in columns):
            merged[name] = None
        elif isinstance(columns[0], np.ndarray):
            merged[name] = np.concatenate(columns)[order]
        else:
            items = list(chain.from_iterable(columns))
            merged[name] = [items[place] for place in order]
    return Prediction(**merged)


@contextmanager
def _quietly() -> Iterator[None]:
    """Drop log messages, which would repeat those of the final fit for every fold."""

    def drop(record: logging.LogRecord) -> bool:
        return False

    logger.addFilter(drop)
    try:
        yield
    finally:
        logger.removeFilter(drop)
