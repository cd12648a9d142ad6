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
from gistline.models.ngrams.validation import Validator

MOST_COMBINATIONS = 2_000


class GridRow(NamedTuple):
    """One combination of options, and how it scored."""

    options: dict[str, Any]
    """This row's value of each option in the grid."""
    settings: Settings
    scores: list[float]
    """For each fold, the accuracy or, on multi-label data, the micro-F1."""

    @property
    def mean(self) -> float:
        """The mean score of the folds."""
        return float(np.mean(self.scores))


def search(
    validator: Validator,
    grid: Mapping[str, Sequence[Any]],
    fixed: Mapping[str, Any],
    plain: bool = False,
) -> list[GridRow]:
    """Other options come from `fixed`, then from the usual model or, if `plain`, plain counts."""
    if single := [name for name, value in grid.items() if np.isscalar(value) or value is None]:
        raise GistlineError(f"The grid needs a list of values for {single[0]}, even of one.")
    if not 0 < np.prod([len(values) for values in grid.values()], dtype=float) <= MOST_COMBINATIONS:
        raise GistlineError(f"The grid needs from 1 to {MOST_COMBINATIONS:,} combinations.")
    rows, lang = [], validator.normalization.lang
    for values in product(*grid.values()):
        options = dict(zip(grid, values, strict=True))
        given = {**fixed, **options}
        if plain:
            settings = Settings.parse(given)
        else:
            settings = candidates(validator.corpus, validator.targets, lang, given)[0]
        rows.append(GridRow(options, settings, []))
    # Rows that differ only in C are one path, and paths that count alike share their counts.
    paths: dict[Settings, list[GridRow]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: (repr(counting_key(row.settings)), row.settings.C)):
        paths[row.settings.but(C=1)].append(row)
    for _, alike in groupby(paths, counting_key):
        _score(validator, [paths[settings] for settings in alike])
        validator.forget_counts()
    return rows


def _score(validator: Validator, paths: list[list[GridRow]]) -> None:
    """Fill in the scores of the rows of `paths`."""
    decision = Decision(validator.targets.labels, validator.targets.multilabel)

    def score(path: list[GridRow], train: np.ndarray, held_out: np.ndarray) -> list[float]:
        cs, targets = [row.settings.C for row in path], validator.targets.take(held_out)
        return [
            micro_f1(decision.choose(probabilities(margins, decision.multilabel)), targets)
            for margins in validator.margins_along(path[0].settings, cs, train, held_out)
        ]

    validator.counted(paths[0][0].settings)
    folds, models = validator.folds, [partial(score, path) for path in paths]
    results = folds.out_of_fold(models, folds.all_parts(), validator.run)
    for path, by_fold in zip(paths, results, strict=True):
        for row, scores in zip(path, zip(*by_fold, strict=True), strict=True):
            row.scores.extend(scores)
