import logging
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from labelled import targets_of
from planted import reviews, subject_labels
from scipy.special import expit
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

import gistline
from gistline import GistlineError
from gistline.classify.calibration import calibrate
from gistline.classify.metrics import calibration_error, measure
from gistline.text import corpus


def train(texts, labels, **config):
    return gistline.train(texts, labels, "en", 0, components={"ngram_textcat": config})


def noisy(count, seed):
    """Reviews of which a fifth have the wrong label, so that 0.8 is the honest confidence."""
    texts, labels = reviews(count, seed)
    rng, other = random.Random(seed), {"neg": "pos", "pos": "neg"}
    return texts, [other[label] if rng.random() < 0.2 else label for label in labels]


@pytest.mark.parametrize("tune", [False, True])
@pytest.mark.parametrize("kind", ["two", "many", "multi"])
def test_planted_labels_are_recovered(kind, tune):
    texts, moods = reviews(500)
    subjects = subject_labels(500)
    both = [sorted(pair) for pair in zip(moods, subjects, strict=True)]
    labels = {"two": moods, "many": subjects, "multi": both}[kind]
    result = gistline.predict(train(texts[:400], labels[:400], tune=tune), texts[400:])
    assert sum(a == b for a, b in zip(result.predicted, labels[400:], strict=True)) >= 95
    if kind == "multi":  # Each label has its own probability, near 1 if planted and else near 0.
        planted = MultiLabelBinarizer(classes=result.labels).fit_transform(labels[400:])
        assert result.scores == pytest.approx(planted, abs=0.1)
    else:
        assert result.scores.sum(axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("tune", [False, True])
def test_confidence_matches_accuracy(tune):
    nlp, (texts, labels) = train(*noisy(3000, 0), tune=tune), noisy(4000, 1)
    result = gistline.predict(nlp, texts)
    is_right = np.array(result.predicted) == labels
    assert result.confidence.mean() == pytest.approx(is_right.mean(), abs=0.05)
    assert calibration_error(result.confidence, is_right) < 0.1


def test_tuning_finds_pieces_of_words_when_whole_words_never_repeat():
    rng = random.Random(0)
    labels = ["a", "b"] * 200
    stems = ["".join(rng.choices("bcdfghklmnp", k=7)) for _ in labels]
    texts = [
        f"the {stem}{'ology' if label == 'a' else 'itis'}"
        for stem, label in zip(stems, labels, strict=True)
    ]
    nlp = train(texts[:300], labels[:300])
    assert "characters" in [own.get("tokens") for own in nlp.get_pipe("ngram_textcat").chosen]
    assert gistline.predict(nlp, texts[300:]).predicted == labels[300:]


def test_the_choice_is_logged_and_can_be_pinned(caplog):
    texts, labels = noisy(600, 0)
    with caplog.at_level(logging.INFO, "gistline"):
        tuned = train(texts, labels)
    assert "-grams" in caplog.text
    pinned = train(texts, labels, settings=tuned.get_pipe("ngram_textcat").chosen)
    scores = [gistline.predict(nlp, texts).scores for nlp in (tuned, pinned)]
    assert np.allclose(*scores, atol=0.03)


def test_tuning_keeps_the_options_that_are_given():
    nlp = train(*reviews(100), settings={"learner": "logistic", "C": 7, "ngrams": [1, 1]})
    for member in nlp.get_pipe("ngram_textcat").fitted.members:
        settings = member.settings
        assert (settings.learner, settings.C, settings.ngrams) == ("logistic", 7, (1, 1))


def test_a_few_answers_repeated_many_times_are_learnt():
    nlp = train(["good stuff"] * 15 + ["bad junk"] * 5, ["a"] * 15 + ["b"] * 5)
    assert gistline.predict(nlp, ["good stuff", "bad junk"]).predicted == ["a", "b"]


def test_texts_made_of_codes_count_as_known():
    nlp = train([f"{100 + n % 7} {900 + n % 2}" for n in range(80)], ["even", "odd"] * 40)
    assert gistline.predict(nlp, ["103 901", "555"], min_confidence=0.5).predicted == ["odd", None]


def test_numpy_values_are_options_like_any_other():
    nlp = train(
        *reviews(40), seed=np.int64(1), settings={"C": np.float32(2), "ngrams": np.array([1, 2])}
    )
    assert nlp.get_pipe("ngram_textcat").chosen[0]["C"] == 2


def skewed(count, share, seed):
    """The rare label's telling word is also in twice as many texts of the common one."""
    rng, texts, labels = random.Random(seed), reviews(count, seed)[0], []
    for number in range(count):
        labels.append("rare" if rng.random() < share else "common")
        if labels[-1] == "rare" or rng.random() < 2 * share / (1 - share):
            texts[number] += " It leaks."
    return texts, labels


def test_a_one_percent_class_is_found_while_its_scores_stay_honest():
    nlp, (texts, labels) = train(*skewed(5000, 0.01, 0)), skewed(5000, 0.01, 1)
    result, is_rare = gistline.predict(nlp, texts), np.array(labels) == "rare"
    assert (np.array(result.predicted)[is_rare] == "rare").mean() > 0.6
    assert nlp.get_pipe("ngram_textcat").thresholds["rare"] < 0.5
    assert result.scores[:, 1].mean() == pytest.approx(0.01, abs=0.005)


def test_ordinary_skew_gets_no_threshold():
    assert train(*skewed(1500, 0.15, 0)).get_pipe("ngram_textcat").thresholds == {}


def test_multi_label_data_may_have_texts_with_no_label():
    texts = reviews(300)[0]
    labels = [[own] if own in ("food", "film") else [] for own in subject_labels(300)]
    nlp = train(texts[:240], labels[:240])
    assert gistline.predict(nlp, texts[240:]).predicted == labels[240:]
    assert set(nlp.get_pipe("ngram_textcat").thresholds) == {"food", "film"}


def test_scores_are_honest_with_many_labels_a_text():
    def tagged(count, seed):
        """A tag's word brings the tag three times in five."""
        rng = random.Random(seed)
        rows = [rng.sample(range(60), 3) for _ in range(count)]
        texts = [" ".join(f"word{tag}" for tag in row) for row in rows]
        return texts, [[f"{tag:02}" for tag in row if rng.random() < 0.6] for row in rows]

    nlp, (texts, _) = train(*tagged(4000, 0), tune=False), tagged(500, 1)
    scores = np.sort(gistline.predict(nlp, [*texts, "zzz"]).scores)
    assert scores[:-1, -3:].mean() == pytest.approx(0.6, abs=0.1)
    assert scores[:-1, :-3].mean() < 0.004
    assert scores[-1].mean() == pytest.approx(0.03, abs=0.002)


def test_a_corpus_beyond_the_sample_is_fitted_on_every_row(monkeypatch):
    texts, labels = noisy(4000, 0)
    monkeypatch.setattr(corpus, "SAMPLE_CHARACTERS", sum(map(len, texts)) // 10)
    sampled = corpus.Corpus(texts).sample_rows(0)
    whole = gistline.train(texts, labels, "en", 4)
    part = train([texts[row] for row in sampled], [labels[row] for row in sampled])
    fresh, right = reviews(1000, 5)
    errors = [
        (np.array(gistline.predict(nlp, fresh).predicted) != right).sum() for nlp in (whole, part)
    ]
    assert errors[0] < errors[1]
    assert whole.get_pipe("topic_tagger").fitted.lda.term_counts.sum() == pytest.approx(
        gistline.vectorize(whole, texts, "topic_tagger").sum(), rel=1e-3
    )


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ({"settings": {"C": -1}}, "C = -1"),
        ({"settings": {"ngrams": [3, 1]}}, "ngrams"),
        ({"settings": {"min_df": 2}}, "min_df"),
        ({"settings": {"tf": "binary"}}, "tf = 'binary'"),
        ({"settings": {"max_doc_share": 15}}, "max_doc_share"),
        ({"settings": {"collocations": 5, "ngrams": [1, 3]}}, "collocations"),
        ({"settings": {"learner": "naive_bayes", "idf": "log"}}, "idf"),
        ({"settings": []}, "settings"),
        ({"calibrate": False}, "calibrate"),
        ({"tuned": False}, "tuned"),
        ({"tune": "maybe"}, "tune"),
        ({"seed": -1}, "seed"),
    ],
)
def test_an_impossible_setting_is_refused_by_name_before_training(config, named, monkeypatch):
    monkeypatch.delattr("gistline.models.ngrams.model.fit_blend")
    with pytest.raises(GistlineError, match=named):
        train(*reviews(20), **config)


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ([], [], "empty"),
        (["", " "], ["a", "b"], "empty"),
        (reviews(20)[0], ["pos"] * 20, "at least two labels"),
        (["x", "y"], ["a", "b"], "min_docs"),
    ],
)
def test_a_hopeless_corpus_gets_advice(texts, labels, message):
    with pytest.raises(GistlineError, match=message):
        gistline.train(texts, labels)


def test_a_label_that_the_model_lacks_counts_as_an_error():
    scores = measure([["a"], ["b"], ["new"]], [["a"], ["b"], ["b"]])
    assert scores["accuracy"] == scores["micro_f1"] == pytest.approx(2 / 3)
    assert scores["macro_f1"] == pytest.approx((1 + 2 / 3 + 0) / 3)
    assert scores["per_label"]["b"] == {
        "precision": 0.5,
        "recall": 1,
        "f1": pytest.approx(2 / 3),
        "support": 1,
    }


LABEL_SETS = st.lists(st.sampled_from("abcd"), unique=True)


@given(st.lists(st.tuples(LABEL_SETS, LABEL_SETS)))
def test_the_metrics_are_scikit_learns(pairs):
    gold, predicted = zip(*pairs, (["a"], ["b"]), strict=True)
    binarizer = MultiLabelBinarizer().fit(gold + predicted)
    right, chosen = map(binarizer.transform, (gold, predicted))
    theirs = {
        average: precision_recall_fscore_support(right, chosen, average=average, zero_division=0)
        for average in (None, "micro", "macro")
    }
    ours = measure(gold, predicted)
    assert list(ours["per_label"]) == list(binarizer.classes_)
    table = [list(own.values()) for own in ours["per_label"].values()]
    assert np.allclose(table, np.transpose(theirs[None]))
    assert ours["micro_f1"] == pytest.approx(theirs["micro"][2])
    assert ours["macro_f1"] == pytest.approx(theirs["macro"][2])
    assert ours["accuracy"] == pytest.approx((right == chosen).all(axis=1).mean())


def test_calibrating_on_a_sample_of_many_margins_finds_the_planted_slope():
    rng = np.random.default_rng(0)
    margins = rng.normal(-1, 0.3, (3000, 200)).astype(np.float32)
    right = rng.random(margins.shape) < expit(5 * margins + 0.5)
    rows = [[f"{label:03}" for label in np.flatnonzero(row)] for row in right]
    found = calibrate([margins], targets_of(rows, True))
    assert found.slopes[0] == pytest.approx(5, abs=0.15)
    assert found.shift == pytest.approx(0.5, abs=0.1)
