"""The classifier's speed, size and memory on IMDb, beside fastText, spaCy and scikit-learn."""

import csv
import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path

import numpy as np
import spacy
from harness import (
    CONFIGS,
    FASTTEXT_SCRIPT,
    GISTLINE,
    SPACY,
    compare,
    fresh_pipeline,
    labels_of,
    lang_of,
    load,
    megabytes,
    newly_loaded,
    run_sections,
    show,
    timed,
    timed_process,
)
from paths import resized
from peers import predict_fasttext, train_fasttext
from spacy.tokens import DocBin

import gistline
from gistline.data.dataset import Dataset
from gistline.data.write import write_dataset
from gistline.recipes.imdb import GRID, UNIT_TF_IDF, without_line_breaks
from gistline.ship.package import build_wheel

_FIRST_PREDICTION = """
import spacy, sys, time
start = time.perf_counter()
spacy.load(sys.argv[1])("A good film.")
print(time.perf_counter() - start)
"""
_TRAINING = """
import gistline, json, sys
rows = [json.loads(line) for line in open(sys.argv[1], encoding="utf-8")]
gistline.train([row["text"] for row in rows], [row["label"] for row in rows], topics=0)
"""


def classifier(data: Path) -> None:
    train, test = load(data, "imdb")
    texts, labels = train.texts, labels_of(train)
    gistline.predict(gistline.train(texts[::50], labels[::50]), texts[:500])  # Loads the kernels.
    peer_fit, peer = timed(lambda: train_fasttext(texts, labels), 3)
    fit, _ = timed(lambda: gistline.train(texts, labels, topics=0, tune=False), 3)
    compare("train(tune=False)", fit, "fastText", peer_fit)
    fit, nlp = timed(lambda: gistline.train(texts, labels, topics=0), 3)
    compare("train, self-tuning", fit, "fastText", peer_fit)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        nlp.to_disk(folder / "model")
        ours = newly_loaded(folder / "model", lambda own: gistline.predict(own, test.texts), 5)
        theirs, _ = timed(lambda: predict_fasttext(peer, test.texts), 5)
        compare(f"predict: {len(test) / ours:,.0f} texts/s", ours, "fastText", theirs)
        show("Saved classifier, MB", megabytes(folder / "model"))
        write_dataset(train, folder / "train.jsonl")
        training = timed_process(sys.executable, "-c", _TRAINING, folder / "train.jsonl")
        show("Peak memory of self-tuning, MB", round(training.peak_megabytes))
        gistline.train(texts, labels).to_disk(folder / "all")
        for model in ("model", "all"):
            command = ["env", f"NUMBA_CACHE_DIR={folder}/cache-{model}", sys.executable, "-c"]
            command += [_FIRST_PREDICTION, str(folder / model)]
            first, later = (float(subprocess.check_output(command)) for _ in range(2))
            kind = "classifier" if model == "model" else "all four"
            show(f"First prediction, {kind}: s; if compiling", later, first)


def stock_spacy(data: Path) -> None:
    train, test = load(data, "imdb")
    rows = np.random.default_rng(0).permutation(len(train))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part, own in (("train", rows[2000:]), ("dev", rows[:2000])):
            _write_docs(train.take(own), folder / f"{part}.spacy")
        paths = ("--paths.train", folder / "train.spacy", "--paths.dev", folder / "dev.spacy")
        timed_process(
            *SPACY, "init", "config", folder / "stock.cfg", "-p", "textcat", "-o", "efficiency"
        )
        stock = timed_process(
            *(*SPACY, "train", folder / "stock.cfg", "-o", folder / "stock", *paths),
            *("--components.textcat.model.ngram_size", 2, "--training.max_epochs", 3),
            *("--training.eval_frequency", 5000),
        )
        for config in ("classifier_fixed", "classifier", "default"):
            ours = timed_process(
                *SPACY, "train", CONFIGS / f"{config}.cfg", "-o", folder / config, *paths
            )
            compare(f"spacy train {config}.cfg", ours.seconds, "stock spaCy", stock.seconds)
        texts = test.take(np.random.default_rng(0).permutation(len(test))).texts
        models = [folder / own / "model-best" for own in ("default", "stock")]
        turns = [[_time_docs(model, texts) for model in models] for _ in range(3)]
        piped, single = np.median(turns, axis=0).T.tolist()
        compare("nlp.pipe, 10,000 texts", piped[0], "stock spaCy", piped[1])
        compare("nlp(text), the next 2,000", single[0], "stock spaCy", single[1])


def start_up(data: Path) -> None:
    """`gistline predict` on 200 rows, with a classifier of the whole training set."""
    for name in ("imdb", "banking77", "hotels-zh"):
        (train, test), lang = load(data, name), lang_of(name)
        with tempfile.TemporaryDirectory() as scratch:
            model, peer, output = (Path(scratch, file) for file in ("model", "peer.bin", "out.csv"))
            table = resized(test.texts, labels_of(test), 200).write(Path(scratch, "rows.csv"))
            gistline.save_pipeline(gistline.train(train.texts, labels_of(train), lang, 0), model)
            train_fasttext(train.texts, labels_of(train), lang).save_model(str(peer))
            commands = (
                (*GISTLINE, "predict", model, table, "-o", output),
                (*FASTTEXT_SCRIPT, "predict", table, peer, lang, Path(scratch, "peer.csv")),
            )
            turns = [[timed_process(*command).seconds for command in commands] for _ in range(7)]
        ours, theirs = np.median(turns, axis=0).tolist()
        compare(f"200 rows of {name}, whole process", ours, "fastText", theirs)


def wheel(data: Path) -> None:
    """The disk space that pip takes for an n-gram model's wheel and all that it requires."""
    train = load(data, "banking77")[0]
    with tempfile.TemporaryDirectory() as scratch:
        model, site = Path(scratch, "model"), Path(scratch, "site")
        gistline.save_pipeline(gistline.train(train.texts, labels_of(train)), model)
        built = build_wheel(model, Path(scratch))
        timed_process(sys.executable, "-m", "pip", "install", "--target", site, built)
        show("The wheel; installed, MB", built.stat().st_size / 1e6, round(megabytes(site)))


def _time_docs(model: Path, texts: list[str]) -> tuple[float, float]:
    nlp = fresh_pipeline(model)
    piped, _ = timed(lambda: deque(nlp.pipe(texts[:10_000]), 0))
    return piped, timed(lambda: deque(map(nlp, texts[10_000:12_000]), 0))[0]


def grid(data: Path) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklearn.pipeline import make_pipeline

    train = without_line_breaks(load(data, "imdb")[0])
    texts, labels = train.texts, labels_of(train)
    ours, _ = timed(lambda: gistline.tune(texts, labels, GRID, fixed=UNIT_TF_IDF, plain=True))
    search = GridSearchCV(
        make_pipeline(TfidfVectorizer(min_df=5), LogisticRegression(solver="liblinear")),
        {"logisticregression__C": GRID["C"], "tfidfvectorizer__ngram_range": GRID["ngrams"]},
        cv=[next(StratifiedKFold(5, shuffle=True, random_state=0).split(texts, labels))],
        n_jobs=2,
        refit=False,
    )
    one_fold, _ = timed(lambda: search.fit(texts, labels))
    compare("18 settings × 5 folds; peer: one fold × 5", ours, "GridSearchCV", 5 * one_fold)


def files(data: Path) -> None:
    train, test = load(data, "imdb")
    with tempfile.TemporaryDirectory() as name:
        folder, table = Path(name), Path(name, "reviews.csv")
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(test.texts * 10)])
        train_fasttext(train.texts, labels_of(train)).save_model(str(folder / "peer.bin"))
        script = (*FASTTEXT_SCRIPT, "predict", table, folder / "peer.bin", "en")
        peer = timed_process(*script, folder / "out.csv")
        for kind, topics in (("classifier", 0), ("with topics", 10)):
            gistline.train(train.texts, labels_of(train), topics=topics).to_disk(folder / kind)
            command = (*GISTLINE, "predict", folder / kind, table)
            ours = timed_process(*command, "-o", folder / "ours.csv")
            work = f"250,000-row CSV, {kind}: {ours.peak_megabytes:.0f} MB"
            compare(work, ours.seconds, "fastText", peer.seconds)


def _write_docs(dataset: Dataset, path: Path) -> None:
    docs, absent = DocBin(), dict.fromkeys(dataset.label_counts(), 0.0)
    for doc, label in zip(spacy.blank("en").pipe(dataset.texts), labels_of(dataset), strict=True):
        doc.cats = absent | {label: 1.0}
        docs.add(doc)
    docs.to_disk(path)


if __name__ == "__main__":
    sections = {"classifier": classifier, "stock": stock_spacy, "grid": grid, "files": files}
    run_sections(__doc__, sections | {"start-up": start_up, "wheel": wheel})
