"""Converts spaCy's Examples to a dataset."""

from collections.abc import Sequence

from spacy.training import Example

from gistline.data.dataset import Dataset


def to_dataset(examples: Sequence[Example]) -> Dataset:
    """The Examples' texts, with the labels that their `reference.cats` give 0.5 or more."""
    cats = [example.reference.cats for example in examples]
    labels = [tuple(name for name in row if row[name] >= 0.5) if row else None for row in cats]
    multilabel = any(row is not None and len(row) != 1 for row in labels)
    dataset = Dataset([example.predicted.text for example in examples], labels, multilabel)
    if multilabel:
        names = dataset.label_counts().keys()
        dataset.set_unknown_labels(tuple(names - row.keys()) if row else () for row in cats)
    return dataset
