"""Reads the table of a tuning run, and lays it out as a grid."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gistline.errors import GistlineError


class Tuning(NamedTuple):
    """One option runs across the grid. A row is a combination of all the others."""

    across: str
    down: str
    """The other options' names. Empty if there are none."""
    columns: list[str]
    rows: list[str]
    folds: np.ndarray
    """Rows × columns × folds, NaN where a combination was not tried."""

    @property
    def means(self) -> np.ndarray:
        """Rows × columns: the mean over the folds."""
        return self.folds.mean(axis=2)

    @property
    def best(self) -> str:
        """Such as "ngrams = 1-3, C = 100"."""
        row, column = np.unravel_index(np.nanargmax(self.means), self.means.shape)
        others = f"{self.down} = {self.rows[row]}, " if self.down else ""
        return f"{others}{self.across} = {self.columns[column]}"


def read_tuning(path: Path) -> Tuning:
    """The file is a CSV with a column for each option, then fold_1 to fold_k, mean and std."""
    try:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            header, *lines = filter(None, csv.reader(file))
        options = header[: header.index("fold_1")]
        records = [dict(zip(header, line, strict=True)) for line in lines]
        folds = [name for name in header[len(options) :] if name.startswith("fold_")]
        scores = np.array([[float(record[fold]) for fold in folds] for record in records])
        if not (options and records and np.isfinite(scores).all()):
            raise ValueError("no scores")
    except OSError as error:
        raise GistlineError(f"Cannot read {path}: {error.strerror}. Check --tuning.") from error
    except (ValueError, csv.Error) as error:
        raise GistlineError(
            f"{path} is not a tuning table, with options and then scores under fold_1, fold_2 "
            "and so on. Give the CSV file that gistline tune wrote."
        ) from error
    values = {name: _in_order([record[name] for record in records]) for name in options}
    varied = [name for name in options if len(values[name]) > 1] or options
    across = "C" if "C" in varied else max(varied, key=lambda name: len(values[name]))
    others = [name for name in varied if name != across]
    names = [" / ".join(record[name] for name in others) for record in records]
    rows, columns = _in_order(names), values[across]
    grid = np.full((len(rows), len(columns), len(folds)), np.nan)
    for name, record, fold_scores in zip(names, records, scores, strict=True):
        grid[rows.index(name), columns.index(record[across])] = fold_scores
    return Tuning(across, " / ".join(others), columns, rows, grid)


def _in_order(values: list[str]) -> list[str]:
    """The distinct values: numbers by size, and anything else by name."""
    try:
        return sorted(set(values), key=float)
    except ValueError:
        return sorted(set(values))
