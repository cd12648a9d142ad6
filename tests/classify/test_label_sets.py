"""The confidence in a whole set of labels."""

import random

import numpy as np

import gistline
from gistline.classify.label_sets import SetCalibration
from gistline.classify.metrics import calibration_error


def tickets(count, seed):
    """Each names one label. Half have one more, which the text does not give away."""
    rng, names = random.Random(seed), "billing login refund shipping export".split()
    filler = "please help today again still urgent thanks team order account".split()
    texts, labels = [], []
    for _ in range(count):
        named, other = rng.sample(names, 2)
        texts.append(" ".join([named, *rng.sample(filler, 4)]))
        labels.append([named, other][: rng.choice([1, 2])])
    return texts, labels


def test_predict_gives_the_chance_that_all_labels_are_right(tmp_path):
    nlp = gistline.train(*tickets(600, 0), lang="en", topics=0, tune=False)
    gistline.save_pipeline(nlp, tmp_path / "model")
    scores = gistline.evaluate(gistline.load(tmp_path / "model"), *tickets(1000, 1))
    assert scores.prediction.scores.max(axis=1).mean() > 0.9 > 0.6 > scores.accuracy
    assert abs(scores.prediction.confidence.mean() - scores.accuracy) < 0.06


def test_labels_that_go_together_are_not_counted_as_separate_risks():
    generator = np.random.default_rng(0)
    scores = generator.random((8000, 1)).repeat(4, axis=1)
    right, chosen = generator.random((8000, 1)) < scores, scores > 0.5
    learned = SetCalibration.learn(
        scores[:4000], chosen[:4000], right[:4000], np.ones((1, 1), bool)
    )
    is_right = (chosen == right).all(axis=1)[4000:]
    plain, fitted = (
        it.confidence(scores[4000:], chosen[4000:]) for it in (SetCalibration(), learned)
    )
    assert calibration_error(fitted, is_right) < 0.03 < 0.2 < calibration_error(plain, is_right)
