"""Cross-validated grids over the classifier's options."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gistline.classify.folds import Folds
from gistline.classify.targets import Targets
from gistline.data.dataset import Dataset
from gistline.data.write import write_table
from gistline.errors import GistlineError
from gistline.models.ngrams.grid import GridRow, search
from gistline.models.ngrams.validation import Validator
from gistline.text.corpus import Corpus
from gistline.text.language import choose_language
from gistline.text.stopwords import make_normalization

Grid = Mapping[str, Sequence[Any]]
USUAL_GRID: dict[str, list[Any]] = {"ngrams": [(1, 1), (1, 2), (1, 3)], "C": [0.1, 0.3, 1, 3, 10]}


def tune(
    texts: Iterable[Any], labels: Iterable[Any], grid: Grid, *args: Any, **options: Any
) -> list[GridRow]:
    """Score every combination of the values in `grid`. The other arguments are `tune_dataset`'s."""
    return tune_dataset(Dataset.from_values(texts, labels), grid, *args, **options)


def tune_dataset(
    dataset: Dataset,
    grid: Grid,
    fixed: Mapping[str, Any] | None = None,
    plain: bool = False,
    folds: int = 5,
    lang: str | None = None,
    stop_words: str = "language",
    lemma_mode: str = "dictionary",
    seed: int = 0,
) -> list[GridRow]:
    """One row for each combination, in the grid's order.

    fixed: Options that every combination shares.
    plain: Take the remaining options from plain word counts, and not from the usual model.
    """
    dataset = dataset.labelled()
    targets = Targets.of(dataset)
    if not 2 <= folds <= len(dataset):
        raise GistlineError(f"folds = {folds} is not possible. Give from 2 to {len(dataset):,}.")
    normalization = make_normalization(choose_language(lang, dataset.texts), lemma_mode, stop_words)
    corpus = Corpus(dataset.texts)
    validator = Validator(corpus, targets, normalization, Folds(corpus, targets, seed, folds))
    return search(validator, grid, fixed or {}, plain)


def best_row(rows: Sequence[GridRow]) -> GridRow:
    """The row with the highest mean score."""
    return max(rows, key=lambda row: row.mean)


def grid_table(rows: Sequence[GridRow]) -> tuple[list[str], list[list[Any]]]:
    """Column names and cells: the options, each fold's score, and their mean and spread."""
    folds = [f"fold_{number + 1}" for number in range(len(rows[0].scores))]
    cells = []
    for row in rows:
        scores = np.round([*row.scores, row.mean, np.std(row.scores)], 4).tolist()
        cells.append([*map(_cell, row.options.values()), *scores])
    return [*rows[0].options, *folds, "mean", "std"], cells


def save_grid(rows: Sequence[GridRow], path: Path, inputs: Sequence[str | Path] = ()) -> None:
    """Write `grid_table` to a file."""
    columns, cells = grid_table(rows)
    with write_table(path, columns, inputs=inputs) as write:
        write(cells)


def _cell(value: Any) -> str:
    return "-".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
