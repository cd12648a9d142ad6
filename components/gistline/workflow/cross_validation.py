"""Scores a model of a small dataset on every labelled row, by nested cross-validation."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from gistline.classify.folds import FOLDS
from gistline.classify.intervals import cross_validation_interval
from gistline.data.copies import copy_groups, first_copies
from gistline.data.corrections import matches
from gistline.data.dataset import Dataset
from gistline.data.phrases import counted, listed
from gistline.data.split import fold_numbers, label_strata
from gistline.errors import GistlineError
from gistline.fitting import fit
from gistline.native.threads import in_parallel
from gistline.runtime.evaluation import CurvePoint, Evaluation
from gistline.runtime.model import Model
from gistline.runtime.prediction import Prediction
from gistline.runtime.spec import Spec
from gistline.workflow.evaluate import check_labels

logger = logging.getLogger("gistline")

_SMALL_DATA = 1_500
"""From this many labelled rows up, a held-out fifth gives a steady score."""
_ROWS_FOR_ONE_ROUND = 500
"""With fewer rows the luck of the folds matters, so the median of three rounds is reported."""
_FEWEST_ROWS_FOR_A_CURVE, _FEWEST_RANDOM_ROWS = 40, 10
_SMALL_FIT_CHARACTERS = 2_000_000

Result = TypeVar("Result")


def can_be_scored(dataset: Dataset, spec: Spec) -> bool:
    """Whether a model of class names or of picked rows has enough other labelled rows."""
    is_starting = dataset.picked or (spec.classifier and spec.classifier.class_names)
    return not is_starting or len(_scored(dataset)) >= _FEWEST_RANDOM_ROWS


def wants_cross_validation(dataset: Dataset, spec: Spec) -> bool:
    """Whether there are too few labelled rows to hold some out, and the model is cheap to refit.

    Two classes must each have two different texts, so that every fold has something to learn.
    """
    rows = sum(labels is not None for labels in dataset.labels) - dataset.is_picked().sum()
    if not (spec.refits and 0 < rows < _SMALL_DATA and can_be_scored(dataset, spec)):
        return False
    labelled = dataset.labelled()
    originals = first_copies(labelled.texts)
    _, sizes = np.unique(label_strata(labelled)[originals], return_counts=True)
    return bool((sizes > 1).sum() > 1)


def cross_validate(model: Model, dataset: Dataset, seed: int, briefly: bool = False) -> Evaluation:
    """Estimate how `model`, which was fitted on `dataset`, does on new texts.

    Each fold is answered by a model that was tuned, fitted and calibrated on the other folds. The
    only example of a label is always an error, and so stands for the labels that the data lacks.
    Picked rows are trained on, and never scored.

    briefly: One round and no learning curve, for a model that `score_earlier` will be set against.
    """
    assert model.spec.classifier
    dataset, tested = dataset.labelled(), _scored(dataset)
    singles = {label for label, count in dataset.label_counts().items() if count == 1}
    if not model.spec.classifier.class_names and (singles := singles & {*tested.label_counts()}):
        logger.warning("Only one example, so counted as an error: %s.", listed(sorted(singles)))
    logger.info("Scoring %s by cross-validation", counted(len(tested), "row"))
    seeds = _round_seeds(seed)[: 1 if briefly or len(dataset) >= _ROWS_FOR_ONE_ROUND else None]
    rounds = [_score(model, dataset, tested, _parts(tested, FOLDS, each)) for each in seeds]
    scores = sorted(rounds, key=lambda scores: scores.accuracy)[len(rounds) // 2]
    distinct = len(first_copies(tested.texts))
    last = CurvePoint(round(len(dataset) * (1 - 1 / scores.folds)), scores.accuracy)
    smaller = [] if briefly else _smaller_fits(model, dataset, seed)
    return replace(
        scores,
        accuracy_interval=cross_validation_interval(scores.accuracy, distinct),
        learning_curve=[*smaller, last] if smaller else [],
    )


def score_earlier(
    model: Model, earlier: Dataset, dataset: Dataset, test: Dataset | None, seed: int
) -> Evaluation | None:
    """What `model` would score with only the `earlier` labels, or None if they train no model.

    It is scored on `test` or, without one, in the folds that `cross_validate` briefly used.
    """
    tested = test or _scored(dataset)
    parts = [np.ones(len(test), bool)] if test else _parts(tested, FOLDS, _round_seeds(seed)[0])
    with suppress(GistlineError):
        return _score(model, earlier, tested, parts)
    return None


def _scored(dataset: Dataset) -> Dataset:
    """The labelled rows that were not picked, and so are an unbiased sample."""
    return dataset.take(np.flatnonzero(~dataset.is_picked())).labelled()


def _round_seeds(seed: int) -> list[int]:
    return np.random.SeedSequence(seed).generate_state(3).tolist()


def _score(model: Model, source: Dataset, tested: Dataset, parts: list[np.ndarray]) -> Evaluation:
    """Score each part of `tested` with a model of the other texts of `source`."""
    assert model.decision

    def answer(part: np.ndarray) -> Prediction:
        texts = _texts(tested, part)
        return _fit_on(model, source, ~np.isin(*matches(source.texts, texts))).predict(texts)

    found = _for_each_part(answer, parts, model, source)
    labels = sorted({*model.labels, *chain.from_iterable(fold.labels for fold in found)})
    scores = Evaluation.of(tested, _merged(found, parts, labels), model.decision)
    return replace(scores, folds=len(parts))


def _parts(dataset: Dataset, count: int, seed: int) -> list[np.ndarray]:
    """For each of up to `count` stratified folds, whether each row is in it."""
    folds = fold_numbers(copy_groups(dataset.texts), label_strata(dataset), count, seed)
    return [folds == fold for fold in np.unique(folds)]


def _smaller_fits(model: Model, dataset: Dataset, seed: int) -> list[CurvePoint]:
    """The mean accuracy of models of a quarter and of a half of the rows, each on the others."""

    def accuracy(part: np.ndarray) -> float:
        assert model.decision
        unseen = dataset.take(np.flatnonzero(~part))
        check_labels(list(dataset.label_counts()), unseen)
        found = _fit_on(model, dataset, part).predict(unseen.texts)
        return Evaluation.of(unseen, found, model.decision).accuracy

    points = []
    for count in (4, 2) if len(dataset) >= _FEWEST_ROWS_FOR_A_CURVE else ():
        with suppress(GistlineError):  # So few rows may share no term, or lack labels.
            accuracies = _for_each_part(accuracy, _parts(dataset, count, seed), model, dataset)
            points.append(CurvePoint(round(len(dataset) / count), float(np.mean(accuracies))))
    return points


def _for_each_part(
    job: Callable[[np.ndarray], Result], parts: list[np.ndarray], model: Model, source: Dataset
) -> list[Result]:
    """Run a job that fits on `source`. Small n-gram fits keep the cores busier side by side."""
    is_small = sum(map(len, source.texts)) <= _SMALL_FIT_CHARACTERS
    with _quietly():
        if is_small and model.classifier is model.ngrams:
            return in_parallel(job, parts)
        return list(map(job, parts))


def _fit_on(model: Model, dataset: Dataset, is_trained: np.ndarray) -> Model:
    """A classifier like that of `model`, with every choice made afresh on some of the rows."""
    assert model.classifier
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
        places = np.array([labels.index(label) for label in fold.labels], int)
        scores[np.ix_(part, places)] = fold.scores
    order = np.argsort(np.concatenate([np.flatnonzero(part) for part in parts]))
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
