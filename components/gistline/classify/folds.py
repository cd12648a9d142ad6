"""Cross-validation: the one routine that scores texts with models that never saw them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from gistline.classify.targets import Targets
from gistline.data.split import fold_numbers
from gistline.text.corpus import Corpus

FOLDS = 5
_MOST_MARGINS = 4_000_000

Result = TypeVar("Result")
Runner = Callable[[list[Callable[[], Any]]], list[Any]]
"""Runs jobs and gives their results in order."""


def in_turn(jobs: Sequence[Callable[[], Any]]) -> list[Any]:
    """The plainest `Runner`, for jobs that each use every core."""
    return [job() for job in jobs]


class Folds:
    """Texts dealt into stratified folds, with the copies of a text in one fold."""

    def __init__(self, corpus: Corpus, targets: Targets, seed: int, count: int = FOLDS) -> None:
        self._texts, self._targets, self._strata = corpus.texts, targets, targets.strata()
        self.numbers = fold_numbers(corpus.copy_groups, self._strata, count, seed)

    def all_parts(self) -> list[np.ndarray]:
        """The rows of each fold that has any."""
        return [np.flatnonzero(self.numbers == fold) for fold in np.unique(self.numbers)]

    def validation_parts(self, enough: float) -> list[np.ndarray]:
        """The rows of as many folds as give `enough` texts, or of all if a label is rare.

        Repeats are left out, because they would count as fresh evidence of how well a model does.
        """
        outputs, sizes = len(self._targets.outputs), self._targets.matrix.doc_freq()
        if outputs < 10 and sizes.min() < min(250, sizes.max() / 10):
            enough = np.inf  # A rare label's threshold needs every one of its examples.
        parts: list[np.ndarray] = []
        for rows in self.all_parts():
            if sum(map(len, parts)) < enough:
                pairs = zip(rows.tolist(), self._strata[rows].tolist(), strict=True)
                distinct = sorted({(self._texts[row], label): row for row, label in pairs}.values())
                parts.append(np.array(distinct[:: len(distinct) * outputs // _MOST_MARGINS + 1]))
        return parts

    def out_of_fold(
        self,
        models: Sequence[Callable[[np.ndarray, np.ndarray], Result]],
        parts: Sequence[np.ndarray],
        run: Runner = in_turn,
    ) -> list[list[Result]]:
        """Each model's result on each part. A model is given its training rows and the part's."""
        splits = [(np.flatnonzero(self.numbers != self.numbers[part[0]]), part) for part in parts]
        results = iter(run([partial(model, *rows) for model in models for rows in splits]))
        return [[next(results) for _ in parts] for _ in models]
