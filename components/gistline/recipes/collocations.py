"""Recipe 2: Naive Bayes on words and on each document's best bigrams, as NLTK does it."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from gistline.classify.targets import Targets, rows_by_label
from gistline.data.dataset import Dataset
from gistline.data.options import ReadOptions
from gistline.fitting import fit
from gistline.recipes.figures import Figures
from gistline.recipes.inputs import read_corpus
from gistline.report import write_report
from gistline.runtime.model import Model
from gistline.runtime.spec import make_spec
from gistline.workflow.evaluate import evaluate_dataset
from gistline.workflow.explain import strongest_terms
from gistline.workflow.vectorize import vectorize

WORDS = {"tokens": "nltk", "learner": "naive_bayes", "tf": "presence", "min_docs": 1}
BIGRAMS = WORDS | {"ngrams": [1, 2], "collocations": 200}
_KNOWN_RATES = {
    "Words": {"pos": "0.652 / 0.980", "neg": "0.960 / 0.476"},
    "With bigrams": {"pos": "0.753 / 0.940", "neg": "0.920 / 0.692"},
}
_KNOWN_ODDS = {"magnificent": "15.0 : 1", "outstanding": "13.6 : 1", "insulting": "13.0 : 1"}
_TRAINING_SHARE = 0.75


def run(data: Path, output: Path, reading: ReadOptions, extra: Path | None) -> None:
    """`extra` is a stop list. The known figure is for NLTK's."""
    train, test = read_corpus(data, reading)
    if test is None:
        train, test = _split_in_order(train.labelled())
    figures = Figures(output, "Pang and Lee's 2,000 polarity reviews")
    steps: list[tuple[str, dict[str, Any], float | None]] = [
        ("Words", WORDS, 0.728),
        ("Without stop words", WORDS | {"drop_stop_words": True}, 0.724 if extra else None),
        ("The 10,000 most informative words", WORDS | {"select": 10_000}, None),
        ("With bigrams", BIGRAMS, 0.816),
    ]
    components: dict[str, dict[str, Any]] = {
        "lemma_normalizer": {"mode": "fold"},
        "stopword_filter": {"base": extra or "language"},
    }
    for name, settings, known in steps:
        components["ngram_textcat"] = {"settings": [settings], "calibrate": False}
        nlp = fit(train, make_spec(lang="en", topics=0, components=components))
        scores = evaluate_dataset(nlp, test)
        figures.add(f"{name}: accuracy", scores.accuracy, known)
        for label, row in scores.per_label.items():
            rates = f"{row['precision']:.3f} / {row['recall']:.3f}"
            known_rates = _KNOWN_RATES.get(name, {}).get(label)
            figures.add(f"{name}: precision / recall, {label}", rates, known_rates)
        if settings is WORDS:
            _show_odds(nlp, train, figures)
    write_report(nlp, test, output / "report.html", charts=output / "charts")


def _show_odds(nlp: Model, train: Dataset, figures: Figures) -> None:
    """As in NLTK, a term that some label never has is left out: its odds are all smoothing."""
    counts, terms = vectorize(nlp, train.texts), np.array(nlp.ngrams and nlp.ngrams.terms, object)
    rows = rows_by_label(Targets.of(train).matrix)
    shared = set(terms[np.all([counts[part].getnnz(axis=0) for part in rows], axis=0)])
    for label, strongest in strongest_terms(nlp, len(terms)).items():
        for term, weight in [found for found in strongest if found.term in shared][:4]:
            odds = f"{math.exp(weight):.1f} : 1"
            figures.add(f"Odds of {term} for {label}", odds, _KNOWN_ODDS.get(term))


def _split_in_order(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """The first three quarters of each label train."""
    sizes, seen = Counter(dataset.labels), Counter[object]()
    trains = np.zeros(len(dataset), bool)
    for row, label in enumerate(dataset.labels):
        seen[label] += 1
        trains[row] = seen[label] <= _TRAINING_SHARE * sizes[label]
    return dataset.take(np.flatnonzero(trains)), dataset.take(np.flatnonzero(~trains))
