"""Test scores with default settings, beside scikit-learn's and fastText's."""

from pathlib import Path

import numpy as np
from harness import CORPORA, labels_of, lang_of, load, run_sections, show
from peers import predict_fasttext, sklearn_predictions, train_fasttext

import gistline
from gistline.classify.metrics import measure


def accuracy(data: Path) -> None:
    show("micro-F1 (accuracy)", "Gistline", "tune=False", "scikit-learn", "fastText", "lead", "ECE")
    leads = []
    for name in CORPORA:
        (train, test), lang = load(data, name), lang_of(name)
        labels, gold = labels_of(train), [row or () for row in test.labels]
        tuned, fixed = (
            gistline.evaluate(
                gistline.train(train.texts, labels, topics=0, tune=tune),
                test.texts,
                labels_of(test),
            ).to_json()
            for tune in (True, False)
        )
        predictions = sklearn_predictions(train.texts, labels, test.texts, lang)
        peer = max(measure(gold, own)["micro_f1"] for own in predictions)
        fast = "-"
        if not train.multilabel:
            longer = {"lr": 0.8, "dim": 50, "epoch": 100 if name == "polarity" else 25}
            model = train_fasttext(train.texts, labels, lang, **({} if name == "imdb" else longer))
            guesses = [[label] for label in predict_fasttext(model, test.texts, lang)]
            fast = f"{100 * measure(gold, guesses)['micro_f1']:.2f}"
        leads.append(100 * (tuned["micro_f1"] - peer))
        scores = (f"{100 * own:.2f}" for own in (tuned["micro_f1"], fixed["micro_f1"], peer))
        show(name, *scores, fast, f"{leads[-1]:+.2f}", tuned["calibration_error"])
    show("Lead over scikit-learn: mean, least", f"{np.mean(leads):+.2f}", f"{min(leads):+.2f}")


if __name__ == "__main__":
    run_sections(__doc__, {"accuracy": accuracy})
