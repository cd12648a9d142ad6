"""Converts between Gistline's datasets and spaCy's Examples."""

from collections.abc import Iterator, Sequence

from spacy.language import Language
from spacy.training import Example

from gistline.data.dataset import Dataset


def to_examples(nlp: Language, dataset: Dataset) -> Iterator[Example]:
    """An unlabelled row has empty `cats`."""
    absent = dict.fromkeys(dataset.label_counts(), 0.0)
    for text, labels in zip(dataset.texts, dataset.labels, strict=True):
        # Unlike `make_doc`, the tokenizer has no length limit; the data layer has set one.
        reference = nlp.tokenizer(text)
        if labels is not None:
            reference.cats = absent | dict.fromkeys(labels, 1.0)
        yield Example(nlp.tokenizer(text), reference)


def to_dataset(examples: Sequence[Example]) -> Dataset:
    labels = gold_labels(examples)
    multilabel = any(row is not None and len(row) != 1 for row in labels)
    return Dataset([example.predicted.text for example in examples], labels, multilabel)


def gold_labels(examples: Sequence[Example]) -> list[tuple[str, ...] | None]:
    return [
        tuple(label for label, value in cats.items() if value >= 0.5) if cats else None
        for cats in (example.reference.cats for example in examples)
    ]
