"""The other libraries, each set up as its users would.

As a script, it is the pandas and fastText program that stands beside Gistline's commands:
`train TABLE MODEL LANG`, or `predict TABLE MODEL LANG OUTPUT`.
"""

import ctypes
import random
import re
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fasttext
import numpy as np


def fasttext_line(text: str) -> str:
    """Lower case, with punctuation spaced out. `replace` is the quickest way that Python has."""
    text = text.lower().replace("\n", " ")
    for mark in ".,!?\"'()/:;":
        text = text.replace(mark, f" {mark} ")
    return text


def chinese_words(text: str) -> list[str]:
    import rjieba  # Its dictionary is no part of the start-up for English.

    return rjieba.cut(text)


def fasttext_lines(texts: Sequence[str], lang: str = "en") -> list[str]:
    return [
        fasttext_line(" ".join(chinese_words(text)) if lang == "zh" else text) for text in texts
    ]


def train_fasttext(
    texts: Sequence[str], labels: Sequence[Any], lang: str = "en", **options: Any
) -> Any:
    rows = (row if isinstance(row, list) else [row] for row in labels)
    prefixes = (" ".join(f"__label__{label}" for label in row) for row in rows)
    lines = list(map("{} {}\n".format, prefixes, fasttext_lines(texts, lang)))
    random.Random(0).shuffle(lines)
    settings = {"wordNgrams": 2, "lr": 0.5, "epoch": 10, "dim": 10, "thread": 2} | options
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        path.write_text("".join(lines), encoding="utf-8")
        # On memory that was used before, fastText stops with "Encountered NaN". This clears it.
        ctypes.CDLL(None).malloc_trim(0)
        return fasttext.train_supervised(str(path), verbose=0, **settings)


def predict_fasttext(model: Any, texts: Sequence[str], lang: str = "en") -> list[str]:
    return [
        row[0].removeprefix("__label__") for row in model.predict(fasttext_lines(texts, lang))[0]
    ]


def train_tomotopy(texts: Sequence[str], lang: str, topics: int = 10) -> Any:
    """From raw texts, without stop words or words seen once."""
    import tomotopy
    from spacy.util import get_lang_class

    stop_words = get_lang_class(lang).Defaults.stop_words
    cut = chinese_words if lang == "zh" else re.compile(r"\w\w+").findall
    model = tomotopy.LDAModel(k=topics, min_df=2, seed=0)
    for text in texts:
        words = [word for word in cut(text.lower()) if word not in stop_words and word.isalpha()]
        if words:
            model.add_doc(words)
    with warnings.catch_warnings(action="ignore"):  # That two workers do not repeat a result.
        model.train(200, workers=2)
    return model


def sklearn_predictions(
    texts: Sequence[str], labels: Sequence[Any], test: Sequence[str], lang: str
) -> list[list[list[str]]]:
    """The labels from tf-idf word 1-2-grams under a linear SVM; and from those with characters."""
    from scipy.sparse import hstack
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.preprocessing import MultiLabelBinarizer
    from sklearn.svm import LinearSVC

    words: dict[str, Any] = {"token_pattern": r"\w+"}
    characters: dict[str, Any] = {"analyzer": "char_wb", "ngram_range": (2, 5)}
    if lang == "zh":
        words = {"tokenizer": chinese_words, "token_pattern": None}
        characters = {"analyzer": "char", "ngram_range": (1, 3)}
    vectorizers = (
        TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2), **words),
        TfidfVectorizer(sublinear_tf=True, min_df=2, **characters),
    )
    blocks = [(own.fit_transform(texts), own.transform(test)) for own in vectorizers]
    results = []
    for used, c in ((blocks[:1], 1.0), (blocks, 0.5)):
        seen, unseen = (hstack(side).tocsr() for side in zip(*used, strict=True))
        if not isinstance(labels[0], list):
            results.append([[own] for own in LinearSVC(C=c).fit(seen, labels).predict(unseen)])
            continue
        binarizer = MultiLabelBinarizer()
        model = OneVsRestClassifier(LinearSVC(C=c), n_jobs=2).fit(
            seen, binarizer.fit_transform(labels)
        )
        margins = model.decision_function(unseen)
        chosen = (margins > 0) | (margins == margins.max(axis=1, keepdims=True))
        results.append(list(map(list, binarizer.inverse_transform(chosen.astype(np.int8)))))
    return results


def fasttext_script(action: str, table: str, model: str, lang: str, output: str = "") -> None:
    import pandas

    rows = pandas.read_csv(table, keep_default_na=False, dtype=str)
    if action == "train":
        labels = [cell.split("|") for cell in rows["label"]]
        train_fasttext(rows["text"].tolist(), labels, lang).save_model(model)
        return
    lines = fasttext_lines(rows["text"].tolist(), lang)
    labels, scores = fasttext.load_model(model).predict(lines)
    rows["predicted"] = [row[0].removeprefix("__label__") for row in labels]
    rows["confidence"] = [row[0] for row in scores]
    rows.to_csv(output, index=False)


if __name__ == "__main__":
    fasttext_script(*sys.argv[1:])
