"""Cross-validation on a corpus that is tokenized and counted once."""

from collections.abc import Callable, Sequence
from operator import call
from typing import TypeVar

import numpy as np

from gistline.classify.targets import Targets
from gistline.data.split import fold_numbers
from gistline.features.counted import Counted, Features, counting_key
from gistline.features.rows import Rows
from gistline.models.ngrams.learners import fit_linear, label_groups, margins_along
from gistline.models.ngrams.model import Member
from gistline.models.ngrams.settings import Settings
from gistline.native.threads import in_parallel, thread_count
from gistline.text.corpus import Corpus
from gistline.text.view import Wording

_MANY_GROUPS = 3

Result = TypeVar("Result")


class Folds:
    def __init__(
        self, corpus: Corpus, targets: Targets, wording: Wording, count: int, seed: int
    ) -> None:
        self.corpus, self.targets, self.wording = corpus, targets, wording
        self._strata = targets.strata()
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
        features, matrix, targets = self._problem(settings, np.arange(len(self.targets)))
        linear = fit_linear(matrix, targets, settings.learner, settings.C)
        counter = self.counted(settings).counter.keep(features.columns)
        return Member(settings, counter, features.weighting, linear)

    def validate(
        self, settings: Settings, path: Sequence[float], held_out: np.ndarray
    ) -> np.ndarray:
        """Fit without the folds of `held_out`, and give its margins as Cs × texts × outputs."""
        rows = np.flatnonzero(~np.isin(self.numbers, self.numbers[held_out]))
        features, matrix, targets = self._problem(settings, rows)
        unseen = self.counted(settings).matrix(features, held_out)
        return margins_along(matrix, targets, settings.learner, path, unseen)

    def run(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """Run fits side by side, or in turn if their many labels share out the cores better."""
        if len(label_groups(self.targets, "svm")) > _MANY_GROUPS and len(jobs) % thread_count():
            return [job() for job in jobs]
        return in_parallel(call, jobs)

    def _problem(self, settings: Settings, rows: np.ndarray) -> tuple[Features, Rows, Targets]:
        if settings.learner == "naive_bayes":
            settings = settings.but(tf="presence")
        counted, targets = self.counted(settings), self.targets.take(rows)
        features = counted.fit(settings, rows, [rows[part] for part in targets.rows_by_label()])
        return features, counted.matrix(features, rows), targets
