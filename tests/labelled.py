"""Builds the targets that classifiers learn."""

from gistline.classify.targets import Targets
from gistline.data.dataset import Dataset


def targets_of(rows, multilabel=False, unknown=(), weights=None):
    """The `Targets` of a list of labels for each text."""
    dataset = Dataset([""] * len(rows), list(map(tuple, rows)), multilabel)
    dataset.unknown_labels = list(unknown)
    return Targets.of(dataset, weights)
