"""Reads a recipe's corpus, which must have labels."""

from pathlib import Path

from gistline.data.dataset import Dataset
from gistline.data.options import ReadOptions
from gistline.data.read import read_splits
from gistline.data.split import split
from gistline.errors import GistlineError


def read_corpus(data: Path, reading: ReadOptions) -> tuple[Dataset, Dataset | None]:
    """The training rows, and the test rows if the corpus sets some apart."""
    train, test = read_splits(data, reading)
    return checked(train, data), test


def read_and_split(data: Path, reading: ReadOptions, share: float) -> tuple[Dataset, Dataset]:
    """A corpus with no test rows of its own gives up `share` of its rows."""
    train, test = read_corpus(data, reading)
    return split(train, share, 0) if test is None else (train, test)


def checked(dataset: Dataset, data: Path) -> Dataset:
    """Say how `data` was read, and refuse it without labels."""
    dataset.log_notes()
    if not dataset.label_counts():
        raise GistlineError(f"{data} has no labels for the recipe. Choose a column with --label.")
    return dataset
