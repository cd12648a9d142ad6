"""From no labels to a router: class names, suggested labels, doubt and precision.

The labelling is simulated from the corpora's own labels.
"""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from encoder import few_rows, shuffled
from harness import labels_of, load, run_sections, show
from sklearn.metrics import roc_auc_score

import gistline
from gistline.data.dataset import Dataset

_SENTIMENTS = {"neg": "negative", "pos": "positive"}
_IMDB_TEST_TEXTS, _OTHER_TEXTS = 1_500, 300
_BATCH, _BATCHES, _KNOWN_INTENTS = 100, 8, 50
_DRAWS = (0, 10, 20)


def names(data: Path) -> None:
    """Accuracy from the classes' names and the training texts, without their labels."""
    for name in ("sentences", "imdb", "banking77"):
        train, test = load(data, name)
        test = shuffled(test, _IMDB_TEST_TEXTS if name == "imdb" else None)
        classes = [_SENTIMENTS.get(label, label) for label in train.label_counts()]
        nlp = gistline.train(train.texts, classes=classes, lang="en", topics=0)
        right = [_SENTIMENTS.get(label, label) for label in labels_of(test)]
        show(name, gistline.evaluate(nlp, test.texts, right).accuracy)


def suggestions(data: Path) -> None:
    """On banking77, from its names: label a suggested batch, train, and again."""
    train, test = load(data, "banking77")
    labels, classes = labels_of(train), list(train.label_counts())
    batches: list[Any] = []
    show("labels", "test accuracy")
    for number in range(_BATCHES + 1):
        nlp = gistline.train(train.texts, classes=classes, corrections=batches, lang="en", topics=0)
        show(number * _BATCH, gistline.evaluate(nlp, test.texts, labels_of(test)).accuracy)
        if number < _BATCHES:
            batches.append(gistline.suggest(nlp, train.texts, _BATCH, corrections=batches))
            for row in batches[-1]:
                row.correction = labels[row.index]


def doubt(data: Path) -> None:
    """Models of banking77: the shares marked as unfamiliar, and what a precision of 0.95 keeps."""
    train, test = load(data, "banking77")
    others = {
        name: shuffled(load(data, name)[1], _OTHER_TEXTS).texts for name in ("sentences", "cooking")
    }
    show("model", "real texts", *others, "kept", "right")
    for model in ("ngrams", "encoder"):
        nlp = _train(train, model)
        marked = [_unfamiliar_share(nlp, texts) for texts in (test.texts, *others.values())]
        show(model, *marked, *_at_precision(nlp, test))


def precision(data: Path) -> None:
    """What a precision of 0.95 keeps with n-grams, and the share marked as unfamiliar."""
    show("corpus", "kept", "right", "unfamiliar")
    for name in ("sentences", "imdb", "hotels-zh"):
        train, test = load(data, name)
        nlp = _train(train, "ngrams")
        show(name, *_at_precision(nlp, test), _unfamiliar_share(nlp, test.texts))


def unseen_intents(data: Path) -> None:
    """Trained on 50 of banking77's intents: the AUROC for telling the other 27 from them."""
    train, test = load(data, "banking77")
    show("model, draw of intents", "familiarity", "confidence")
    for model, draw in product(("ngrams", "encoder"), _DRAWS):
        intents = np.random.default_rng(draw).permutation(list(train.label_counts()))
        known = train.take(np.flatnonzero(np.isin(labels_of(train), intents[:_KNOWN_INTENTS])))
        is_known = np.isin(labels_of(test), intents[:_KNOWN_INTENTS])
        found = gistline.predict(_train(known, model), test.texts)
        scores = found.familiarity, found.confidence
        show(f"{model}, {draw}", *(roc_auc_score(is_known, score) for score in scores))


def teaching(data: Path) -> None:
    """Accuracy of n-grams on a few labels, of the encoder, and of n-grams on its answers too."""
    show("corpus", "ngrams", "encoder", "taught")
    for name in ("sentences", "banking77"):
        train, test = load(data, name)
        few = few_rows(train, 0)
        teacher, given = _train(few, "encoder"), dict(zip(few.texts, labels_of(few), strict=True))
        guesses = gistline.predict(teacher, train.texts).predicted
        labels = [given.get(text, guess) for text, guess in zip(train.texts, guesses, strict=True)]
        models = _train(few, "ngrams"), teacher, gistline.train(train.texts, labels, topics=0)
        show(
            name, *(gistline.evaluate(nlp, test.texts, labels_of(test)).accuracy for nlp in models)
        )


def _train(dataset: Dataset, model: str) -> Any:
    return gistline.train(dataset.texts, labels_of(dataset), topics=0, model=model)


def _unfamiliar_share(nlp: Any, texts: list[str]) -> float:
    return gistline.predict(nlp, texts).doubt.count("unfamiliar") / len(texts)


def _at_precision(nlp: Any, test: Dataset) -> tuple[float, float]:
    predicted = gistline.predict(nlp, test.texts, precision=0.95).predicted
    kept = [ours == right for ours, right in zip(predicted, labels_of(test), strict=True) if ours]
    return len(kept) / len(test), float(np.mean(kept))


if __name__ == "__main__":
    sections = (names, suggestions, doubt, precision, unseen_intents, teaching)
    run_sections(__doc__, {section.__name__: section for section in sections})
