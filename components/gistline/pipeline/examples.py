"""Converts between Gistline's datasets and spaCy's Examples."""

from collections.abc import Iterator, Sequence

from spacy.language import Language
from spacy.training import Example

from gistline.data.dataset import Dataset


def to_examples(nlp: Language, dataset: Dataset) -> Iterator[Example]:
    """An unlabelled row has empty `cats`, and an unknown answer has no key there."""
    names = dataset.label_counts()
    for row, (text, labels) in enumerate(zip(dataset.texts, dataset.labels, strict=True)):
        reference = nlp.tokenizer(text)
        unknown = dataset.unknown_labels[row] if dataset.unknown_labels else ()
        if labels is not None:
            reference.cats = {name: float(name in labels) for name in names if name not in unknown}
        yield Example(nlp.tokenizer(text), reference)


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
