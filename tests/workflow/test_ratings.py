"""Labels that are numbers on a scale."""

import random

import numpy as np
import pytest
from commands import run, write_csv
from planted import reviews, subject_labels
from sklearn.metrics import mean_absolute_error

import gistline

WORDS = {1: "dreadful", 2: "poor", 3: "passable", 4: "good", 5: "superb"}


def stars(count, seed):
    """Two writers in five give a star more or less than their word says."""
    rng = random.Random(seed)
    meant = rng.choices(list(WORDS), k=count)
    filler = [
        " ".join(rng.sample("bed pool bar lift desk view door hall".split(), 3)) for _ in meant
    ]
    texts = [
        f"{WORDS[n]} {words} {rng.randrange(999)}" for n, words in zip(meant, filler, strict=True)
    ]
    return texts, [min(max(n + rng.choice([-1, 0, 0, 0, 1]), 1), 5) for n in meant]


def test_ratings_get_the_mean_error_and_the_share_within_one_step(tmp_path):
    nlp = gistline.train(*stars(400, 0), lang="en", topics=0, tune=False)
    texts, labels = stars(200, 1)
    labels[:20] = [6 - label for label in labels[:20]]
    ratings, found = gistline.evaluate(nlp, texts, labels).ratings, gistline.predict(nlp, texts)
    predicted = np.array(found.predicted, int)
    assert ratings.mean_error == pytest.approx(mean_absolute_error(labels, predicted))
    assert 1 > ratings.within_one_step == (abs(predicted - labels) <= 1).mean()
    assert ratings[2:] == pytest.approx((np.mean(labels), found.expected.mean()))
    gistline.save_pipeline(nlp, tmp_path / "m")
    data = write_csv(tmp_path / "data.csv", text=texts, label=labels)
    assert f"mean error is {ratings.mean_error:.2f}" in run("evaluate", tmp_path / "m", data).out


def test_other_labels_get_no_such_scores(nlp):
    assert "ratings" not in gistline.evaluate(nlp, *reviews(10, seed=1)).to_json()


def test_an_audit_lists_far_ratings_and_not_neighbouring_ones():
    texts, labels = stars(600, 0)
    planted = [row for row, text in enumerate(texts) if text.startswith("superb")][:4]
    for row in planted:
        labels[row] = 1
    found = gistline.audit(texts, labels, lang="en").mislabelled
    assert {row + 1 for row in planted} <= {item.row for item in found}
    assert sum(abs(int(item.label) - int(item.suggested)) == 1 for item in found) < 10


def test_numbers_that_only_name_classes_are_audited_as_names_are():
    texts, names = reviews(200)[0], subject_labels(200)
    names[::9] = random.Random(0).sample(names[::9], len(names[::9]))
    codes = [sorted(set(names)).index(name) for name in names]
    by_name, by_code = (gistline.audit(texts, labels, lang="en") for labels in (names, codes))
    assert len(by_name.mislabelled) > 10
    assert [item.row for item in by_name.mislabelled] == [item.row for item in by_code.mislabelled]
