"""Fits and cross-validates linear models on a corpus that is tokenized and counted once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import call
from typing import Any, NamedTuple

import numpy as np

from gistline.classify.folds import Folds, Runner, in_turn
from gistline.classify.targets import Targets, rows_by_label
from gistline.features.counted import Counted, Features, counting_key
from gistline.features.csr import CsrMatrix
from gistline.models.ngrams.learners import fit_linear, label_groups, margins_along
from gistline.models.ngrams.member import Member
from gistline.models.ngrams.settings import Settings
from gistline.models.ngrams.solver import TOLERANCE
from gistline.native.threads import in_parallel, thread_count
from gistline.text.corpus import Corpus
from gistline.text.view import Normalization

_MANY_GROUPS = 3


class Trial(NamedTuple):
    """One model's settings, and its margins as held-out texts × outputs."""

    settings: Settings
    margins: np.ndarray


@dataclass(eq=False)
class Validator:
    """Keeps the counts of each kind of term, so that folds and settings can share them."""

    corpus: Corpus
    targets: Targets
    normalization: Normalization
    folds: Folds
    trial_tolerance: float = TOLERANCE
    _counted: dict[tuple[object, ...], Counted] = field(default_factory=dict, init=False)

    def counted(self, settings: Settings) -> Counted:
        """Call this before fitting on several threads, so that the counting is done once."""
        key = counting_key(settings)
        if key not in self._counted:
            self._counted[key] = Counted(self.corpus, self.normalization, settings)
        return self._counted[key]

    def forget_counts(self, but: Sequence[Settings] = ()) -> None:
        """Free the memory of everything counted so far, except for these settings."""
        self._counted = {key: self._counted[key] for key in map(counting_key, but)}

    def fit(self, settings: Settings) -> Member:
        """A model of all rows."""
        features, matrix, targets = self._problem(settings, np.arange(len(self.targets)))
        linear = fit_linear(matrix, targets, settings.learner, settings.C)
        counter = self.counted(settings).counter.keep(features.columns)
        return Member(settings, counter, features.weighting, linear)

    def margins_along(
        self, settings: Settings, path: Sequence[float], train: np.ndarray, held_out: np.ndarray
    ) -> np.ndarray:
        """Fit on the `train` rows for each C of `path`. Gives Cs × `held_out` rows × outputs."""
        features, matrix, targets = self._problem(settings, train)
        unseen = self.counted(settings).matrix(features, held_out)
        return margins_along(matrix, targets, settings.learner, path, unseen, self.trial_tolerance)

    def trials(
        self,
        options: Sequence[Settings],
        parts: Sequence[np.ndarray],
        path: Sequence[float] = (),
        run: Runner | None = None,
    ) -> list[list[Trial]]:
        """For each of `options`, a trial on `parts` for each C of `path`, or else for its own C."""
        paths = [(settings, path or [settings.C]) for settings in options]
        for settings in options:
            self.counted(settings)
        models = [partial(self.margins_along, *pair) for pair in paths]
        results = self.folds.out_of_fold(models, parts, run or self.run)
        return [
            list(map(Trial, (settings.but(C=c) for c in cs), np.concatenate(margins, axis=1)))
            for (settings, cs), margins in zip(paths, results, strict=True)
        ]

    def run(self, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        """Run fits side by side, or in turn if their many labels share out the cores better."""
        if len(label_groups(self.targets, "svm")) > _MANY_GROUPS and len(jobs) % thread_count():
            return in_turn(jobs)
        return in_parallel(call, jobs)

    def _problem(self, settings: Settings, rows: np.ndarray) -> tuple[Features, CsrMatrix, Targets]:
        if settings.learner == "naive_bayes":
            settings = settings.but(tf="presence")
        counted, targets = self.counted(settings), self.targets.take(rows)
        by_label = [rows[part] for part in rows_by_label(targets.matrix)]
        features = counted.fit(settings, rows, by_label)
        return features, counted.matrix(features, rows), targets
