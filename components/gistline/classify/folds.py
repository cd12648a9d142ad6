"""Cross-validation on a corpus that is tokenized and counted once."""

from collections.abc import Callable, Sequence
from operator import call
from typing import TypeVar

import numpy as np

from gistline.classify.learners import fit_linear, label_groups, margins_along
from gistline.classify.model import Member
from gistline.classify.settings import Settings
from gistline.classify.truth import Truth
from gistline.data.split import fold_numbers
from gistline.features.counted import Counted, Features, counting_key
from gistline.features.rows import Rows
from gistline.native.threads import in_parallel, thread_count
from gistline.text.corpus import Corpus
from gistline.text.view import Wording

_MANY_GROUPS = 3

Result = TypeVar("Result")


class Folds:
    def __init__(
        self, corpus: Corpus, truth: Truth, wording: Wording, count: int, seed: int
    ) -> None:
        self.corpus, self.truth, self.wording = corpus, truth, wording
        self._strata = truth.strata()
        self.numbers = fold_numbers(corpus.texts, self._strata, count, seed)
        self._counted: dict[tuple[object, ...], Counted] = {}

    def rows(self, fold: int) -> np.ndarray:
        return np.flatnonzero(self.numbers == fold)

    def distinct_rows(self, fold: int) -> np.ndarray:
        """Without repeats, which would count as fresh evidence of how well the model does."""
        rows, texts = self.rows(fold), self.corpus.texts
        pairs = zip(rows.tolist(), self._strata[rows].tolist(), strict=True)
        distinct = {(texts[row], stratum): row for row, stratum in pairs}
        return np.array(sorted(distinct.values()), np.int64)

    def counted(self, settings: Settings) -> Counted:
        """Call this before fitting on several threads, so that the counting is done once."""
        key = counting_key(settings)
        if key not in self._counted:
            self._counted[key] = Counted(self.corpus, self.wording, settings)
        return self._counted[key]

    def forget_counts(self) -> None:
        self._counted.clear()

    def fit(self, settings: Settings) -> Member:
        """A model of all rows."""
        features, matrix, truth = self._problem(settings, np.arange(len(self.truth)))
        linear = fit_linear(matrix, truth, settings.learner, settings.C)
        counter = self.counted(settings).counter.keep(features.columns)
        return Member(settings, counter, features.weighting, linear)

    def validate(
        self, settings: Settings, path: Sequence[float], held_out: np.ndarray
    ) -> np.ndarray:
        """Fit without the folds of `held_out`, and give its margins as Cs × texts × outputs."""
        rows = np.flatnonzero(~np.isin(self.numbers, self.numbers[held_out]))
        features, matrix, truth = self._problem(settings, rows)
        unseen = self.counted(settings).matrix(features, held_out)
        return margins_along(matrix, truth, settings.learner, path, unseen)

    def run(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """Run fits side by side, or in turn if their many labels share out the cores better."""
        if len(label_groups(self.truth, "svm")) > _MANY_GROUPS and len(jobs) % thread_count():
            return [job() for job in jobs]
        return in_parallel(call, jobs)

    def _problem(self, settings: Settings, rows: np.ndarray) -> tuple[Features, Rows, Truth]:
        if settings.learner == "naive_bayes":
            settings = settings.but(tf="presence")
        counted, truth = self.counted(settings), self.truth.take(rows)
        features = counted.fit(settings, rows, [rows[part] for part in truth.rows_by_label()])
        return features, counted.matrix(features, rows), truth
