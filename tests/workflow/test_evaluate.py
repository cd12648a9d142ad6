import json

import numpy as np
import pytest
from commands import refusal, run, write_csv
from planted import reviews, subject_labels
from scipy.stats import binomtest
from sklearn import metrics

import gistline
from gistline.classify.groups import score_groups
from gistline.classify.intervals import wilson_interval
from gistline.errors import GistlineError
from gistline.workflow.evaluate import evaluate


@pytest.fixture(scope="module")
def noisy():
    """Reviews of which every seventh is labelled "pos", rightly or not."""
    texts, labels = reviews(140, seed=5)
    return texts, ["pos" if row % 7 == 0 else label for row, label in enumerate(labels)]


def test_the_scores_equal_those_of_scikit_learn(nlp, noisy):
    texts, labels = noisy
    scores, predicted = evaluate(nlp, texts, labels), gistline.predict(nlp, texts).predicted
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(labels, predicted))
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(labels, predicted, average="macro"))
    assert scores.baseline[:2] == ("pos", pytest.approx(80 / 140))
    matrix = [[row.get(label, 0) for label in ("neg", "pos")] for row in scores.confusion.values()]
    assert matrix == metrics.confusion_matrix(labels, predicted).tolist()


def test_mistakes_keep_their_row_numbers_among_unlabelled_rows(nlp, noisy):
    texts, labels = noisy
    scores = evaluate(nlp, ["no label", *texts], [None, *labels])
    assert scores.texts == 140
    assert sorted(mistake.row for mistake in scores.misclassified) == list(range(2, 142, 14))
    confidences = [mistake.confidence for mistake in scores.misclassified]
    assert confidences == sorted(confidences, reverse=True)
    assert len(json.loads(json.dumps(scores.to_json()))["misclassified"]) == 10


@pytest.mark.parametrize(("successes", "trials"), [(0, 5), (5, 5), (17, 20), (920, 1000)])
def test_the_interval_is_wilsons(successes, trials):
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson_interval(successes / trials, trials) == pytest.approx(expected, abs=1e-4)


def test_an_unseen_label_is_an_error_but_another_spelling_is_not(nlp, caplog):
    texts, _ = reviews(4, seed=5)
    assert evaluate(nlp, texts, ["NEG ", "Pos", "neg", "mixed"]).accuracy == 0.75
    assert "always an error: mixed" in caplog.text


def test_labels_that_the_pipeline_has_none_of_are_refused(nlp):
    with pytest.raises(GistlineError, match="--map"):
        evaluate(nlp, ["good", "bad"], [5, 1])


def test_multilabel_data_is_scored_by_whole_sets_and_by_label():
    texts, moods = reviews(160)
    labels = [list(pair) for pair in zip(moods, subject_labels(160), strict=True)]
    nlp = gistline.train(texts, labels, lang="en", topics=0, tune=False)
    scores = evaluate(nlp, texts[:10], [labels[0][:1], *labels[1:10]])
    assert (scores.accuracy, scores.confusion) == (0.9, {})
    assert scores.micro_f1 == pytest.approx(2 * 19 / 39)


def test_by_names_the_group_in_which_the_model_is_weak(nlp, tmp_path):
    texts, labels = reviews(300, seed=5)
    shops = [["north", "south", ""][row % 3] for row in range(300)]
    labels[1::9] = [{"neg": "pos", "pos": "neg"}[label] for label in labels[1::9]]
    labels[0], shops[3], labels[3] = "", "kiosk", "neg"  # One error in one text proves nothing.
    groups = evaluate(nlp, texts, labels, by=shops).groups
    assert [(group.group, group.texts, group.weak) for group in groups] == [
        ("south", 100, True),
        ("kiosk", 1, False),
        ("(blank)", 100, False),
        ("north", 98, False),
    ]
    assert groups[0].accuracy == 0.66
    gistline.save_pipeline(nlp, tmp_path / "m")
    data = write_csv(tmp_path / "data.csv", text=texts, label=labels, shop=shops)
    assert "clearly weaker on south" in run("evaluate", tmp_path / "m", data, "--by", "shop").out
    assert "shop" in refusal("evaluate", tmp_path / "m", data, "--by", "town")


def test_chance_seldom_makes_any_of_many_groups_weak():
    generator, groups = np.random.default_rng(0), [(str(row % 40),) for row in range(2000)]
    draws = (score_groups(groups, generator.random(2000) < 0.8) for _ in range(100))
    assert sum(scores[0].weak for scores in draws) <= 8
