"""Recipe 1: bag of words, tf-idf, n-grams, lemmas and LDA, with scikit-learn's token rule."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import spacy

from gistline.data.dataset import Dataset
from gistline.data.options import ReadOptions
from gistline.features.counted import Counted
from gistline.features.settings import FeatureSettings
from gistline.fitting import fit
from gistline.models.ngrams.grid import GridRow
from gistline.recipes.figures import Figures
from gistline.recipes.inputs import read_corpus
from gistline.report import write_report
from gistline.runtime.spec import make_spec
from gistline.text.corpus import Corpus
from gistline.text.lemmas import lemmatizer
from gistline.text.stopwords import stop_list
from gistline.text.view import Normalization
from gistline.workflow.explain import strongest_terms
from gistline.workflow.topics import describe_dataset
from gistline.workflow.tune import best_row, save_grid, tune_dataset

COUNTS = {"tokens": "sklearn", "learner": "logistic", "min_docs": 1}
TF_IDF = COUNTS | {"min_docs": 5, "idf": "smooth"}
UNIT_TF_IDF = TF_IDF | {"scale_rows": True}
GRID: dict[str, list[Any]] = {
    "C": [0.001, 0.01, 0.1, 1, 10, 100],
    "ngrams": [(1, 1), (1, 2), (1, 3)],
}
TOPIC_TERMS = {
    "tokens": "sklearn",
    "lemmas": False,
    "drop_stop_words": False,
    "phrases": False,
    "min_docs": 1,
    "max_doc_share": 0.15,
    "max_terms": 10_000,
}
_TAGGER = "en_core_web_sm"


def run(data: Path, output: Path, reading: ReadOptions, extra: Path | None) -> None:
    """Count terms, cross-validate a grid, fit topics, and write a report for each topic count."""
    train, test = read_corpus(data, reading)
    train = without_line_breaks(train.labelled())
    figures = Figures(output, "the 25,000 IMDb training reviews")
    _count_terms(train, figures)
    rows = _cross_validate(train, figures)
    save_grid(rows, output / "grid.csv")
    _compare_lemmas(figures)
    for topics in (10, 100):
        components: dict[str, dict[str, Any]] = {
            "ngram_textcat": {"settings": [best_row(rows).settings.to_json()]},
            "topic_tagger": {"settings": TOPIC_TERMS},
        }
        count = min(topics, len(train) // 4)
        nlp = fit(train, make_spec(lang="en", topics=count, components=components))
        for topic in describe_dataset(nlp, None, words=8):
            name = f"Topic {topic.id} of {topics}, weight {topic.weight:.3f}"
            figures.add(name, " ".join(topic.words))
        shown = without_line_breaks(test) if test else train
        page, charts = output / f"report-{topics}-topics.html", output / f"charts-{topics}-topics"
        write_report(nlp, shown, page, tuning=output / "grid.csv", charts=charts)
    for kind, length in (("terms", None), ("trigrams", 3)):
        for label, terms in strongest_terms(nlp, 8, length).items():
            figures.add(f"Strongest {kind} for {label}", ", ".join(term for term, _ in terms))


def without_line_breaks(dataset: Dataset) -> Dataset:
    """The textbook token rules leave markup in, so the recipe takes this one tag out itself."""
    return replace(dataset, texts=[text.replace("<br />", " ") for text in dataset.texts])


def _count_terms(train: Dataset, figures: Figures) -> None:
    corpus, rows = Corpus(train.texts), np.arange(len(train))
    normalization = Normalization("en", "fold", stop_list("sklearn", "en"))
    steps: list[tuple[str, dict[str, Any], int, int]] = [
        ("All words", {"min_docs": 1}, 74_849, 3_431_196),
        ("In 5 documents", {"min_docs": 5}, 27_271, 3_354_014),
        ("And not stop words", {"min_docs": 5, "drop_stop_words": True}, 26_966, 2_149_958),
    ]
    for name, options, terms, entries in steps:
        settings = FeatureSettings.parse({"tokens": "sklearn"} | options)
        counted = Counted(corpus, normalization, settings)
        matrix = counted.matrix(counted.fit(settings, rows, []), rows)
        figures.add(f"{name}: terms", matrix.width, terms)
        figures.add(f"{name}: non-zeros", len(matrix.values), entries)

    settings = FeatureSettings(tokens="sklearn", min_docs=5, idf="smooth")
    counted = Counted(corpus, normalization, settings)
    features = counted.fit(settings, rows, [])
    names = np.array(counted.counter.terms)[features.columns]
    peaks = counted.matrix(features, rows).to_scipy().max(axis=0).toarray().ravel()
    for name, values in (("tf-idf", peaks), ("idf", features.weighting.scales)):
        ranked = names[np.argsort(values, kind="stable")]
        figures.add(f"Lowest {name}", " ".join(ranked[:8]))
        figures.add(f"Highest {name}", " ".join(ranked[:-9:-1]))


def _cross_validate(train: Dataset, figures: Figures) -> list[GridRow]:
    search = partial(tune_dataset, train, plain=True, lang="en")
    path = {"C": GRID["C"][:-1]}
    counts, grid = search(path, fixed=COUNTS), search(GRID, fixed=UNIT_TF_IDF)
    figures.add("Counts: accuracy at C = 1", counts[path["C"].index(1)].mean, 0.88)
    for name, rows, accuracy, settings in (
        ("Counts", counts, 0.89, "C = 0.1"),
        ("tf-idf", search(path, fixed=TF_IDF), 0.89, None),
        ("tf-idf in unit rows", grid, 0.91, "C = 100, ngrams = (1, 3)"),
    ):
        best = best_row(rows)
        figures.add(f"{name}: best accuracy", best.mean, accuracy)
        chosen = ", ".join(f"{option} = {value}" for option, value in best.options.items())
        figures.add(f"{name}: best settings", chosen, settings)
    return grid


def _compare_lemmas(figures: Figures) -> None:
    for word, known in (("was", "be / wa"), ("worse", "bad / wors")):
        forms = (lemmatizer("en", mode)(word) for mode in ("dictionary", "porter"))
        figures.add(f"Lemma / Porter stem of {word}", " / ".join(forms), known)
    name, forms_by_tag = 'The noun / the verb "meeting"', f"needs {_TAGGER}"
    if spacy.util.is_package(_TAGGER):
        nlp = spacy.load(_TAGGER, exclude=["lemmatizer", "ner"])
        nlp.add_pipe("gistline_lemma_normalizer", config={"mode": "pos"})
        doc = nlp("The meeting ran late, so we are meeting again.")
        forms_by_tag = " / ".join(token.lemma_ for token in doc if token.text == "meeting")
    figures.add(name, forms_by_tag, "meeting / meet")
