"""Cross-validates every combination of some options."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np

from gistline.classify.calibration import probabilities
from gistline.classify.decision import Decision
from gistline.classify.metrics import micro_f1
from gistline.errors import GistlineError
from gistline.features.counted import counting_key
from gistline.models.ngrams.candidates import candidates
from gistline.models.ngrams.settings import Settings
from gistline.models.ngrams.validation import Folds

MOST_COMBINATIONS = 2_000


class GridRow(NamedTuple):
    options: dict[str, Any]
    """This row's value of each option in the grid."""
    settings: Settings
    scores: list[float]
    """For each fold, the accuracy or, on multi-label data, the micro-F1."""

    @property
    def mean(self) -> float:
        return float(np.mean(self.scores))


def search(
    folds: Folds, grid: Mapping[str, Sequence[Any]], fixed: Mapping[str, Any], plain: bool = False
) -> list[GridRow]:
    """Other options come from `fixed`, then from the usual model or, if `plain`, plain counts."""
    if single := [name for name, own in grid.items() if np.isscalar(own) or own is None]:
        raise GistlineError(f"The grid needs a list of values for {single[0]}, even of one.")
    if not 0 < np.prod([len(values) for values in grid.values()], dtype=float) <= MOST_COMBINATIONS:
        raise GistlineError(f"The grid needs from 1 to {MOST_COMBINATIONS:,} combinations.")
    rows = []
    for values in product(*grid.values()):
        options = dict(zip(grid, values, strict=True))
        given = {**fixed, **options}
        if plain:
            settings = Settings.parse(given)
        else:
            settings = candidates(folds.corpus, folds.targets, folds.wording.lang, given)[0]
        rows.append(GridRow(options, settings, []))
    # Rows that differ only in C are one path, and paths that count alike share their counts.
    paths: dict[Settings, list[GridRow]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: (repr(counting_key(row.settings)), row.settings.C)):
        paths[row.settings.but(C=1)].append(row)
    for _, alike in groupby(paths, counting_key):
        _score(folds, [paths[settings] for settings in alike])
        folds.forget_counts()
    return rows


def _score(folds: Folds, paths: list[list[GridRow]]) -> None:
    """Fill in the scores of the rows of `paths`."""
    decision = Decision(folds.targets.labels, folds.targets.multilabel)

    def score(path: list[GridRow], fold: int) -> list[float]:
        held_out = folds.rows(fold)
        margins = folds.validate(path[0].settings, [row.settings.C for row in path], held_out)
        right = folds.targets.take(held_out).dense()
        scores = (probabilities(own, decision.multilabel) for own in margins)
        return [micro_f1(decision.choose(own), right) for own in scores]

    folds.counted(paths[0][0].settings)
    jobs = list(product(paths, np.unique(folds.numbers).tolist()))
    results = folds.run([partial(score, *job) for job in jobs])
    for (path, _), scores in zip(jobs, results, strict=True):
        for row, own in zip(path, scores, strict=True):
            row.scores.append(own)
