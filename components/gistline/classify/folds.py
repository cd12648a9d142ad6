"""Cross-validation on a corpus that is tokenized and counted once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from gistline.classify.learners import Linear, fit_path
from gistline.classify.settings import Settings
from gistline.classify.truth import Truth
from gistline.data.split import fold_numbers
from gistline.features.counted import Counted, Features, counting_key
from gistline.native.threads import in_parallel, thread_count
from gistline.text.corpus import Corpus
from gistline.text.view import Wording

_MANY_LABELS = 8

Job = TypeVar("Job")
Result = TypeVar("Result")


class Fit(NamedTuple):
    features: Features
    path: list[Linear]
    """A model for each C."""
    margins: list[np.ndarray]
    """For each C, held-out texts × outputs."""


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

    def fit(self, settings: Settings, path: Sequence[float], held_out: np.ndarray) -> Fit:
        """Fit features and weights without the folds of `held_out`, and score those rows."""
        if settings.learner == "naive_bayes":
            settings = settings.but(tf="presence")
        counted = self.counted(settings)
        rows = np.flatnonzero(~np.isin(self.numbers, self.numbers[held_out]))
        truth = self.truth.take(rows)
        features = counted.fit(settings, rows, [rows[part] for part in truth.rows_by_label()])
        models = fit_path(counted.matrix(features, rows), truth, settings.learner, path)
        unseen = counted.matrix(features, held_out)
        return Fit(features, models, [model.margins(unseen) for model in models])

    def run(self, function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """Run fits side by side, or in turn if their many labels share out the cores better."""
        if len(self.truth.outputs) > _MANY_LABELS and len(jobs) % thread_count():
            return [function(job) for job in jobs]
        return in_parallel(function, jobs)
