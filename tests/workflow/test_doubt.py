"""A model says which texts a person should look at, and keeps the precision that is asked of it."""

import random

import numpy as np
import pytest
from commands import ROOT, read_csv, refusal, run, write_csv
from planted import reviews
from sklearn.metrics import precision_recall_curve

import gistline
from gistline.classify.precision import PrecisionCurve
from gistline.classify.ratings import rating_scale

OFF_TOPIC = "My son was moved to another school."


def graded(count, seed):
    """Texts of twelve clues, each right two times in three, and some rare words."""
    rng = np.random.default_rng(seed)
    sides = rng.integers(2, size=count)
    clues = (rng.random((count, 12)) < 2 / 3) == sides[:, None]

    def word(start, number):
        return start + "".join("bcdfghklmn"[int(digit)] for digit in str(number)) + "o"

    texts = [
        " ".join(word("ka" if clue else "zu", rng.integers(20)) for clue in row)
        + "".join(" " + word("ri", rank) for rank in rng.zipf(1.3, 8))
        for row in clues
    ]
    return texts, [("no", "yes")[side] for side in sides]


@pytest.fixture(scope="module")
def noisy():
    return gistline.train(*graded(3000, 0), lang="en", topics=0, tune=False)


def test_each_doubt_is_marked_alike_in_bulk_and_on_the_doc(nlp):
    texts = ["The bed was superb.", " ", "zzz qqq", OFF_TOPIC, "We saw the bed."]
    result = gistline.predict(nlp, texts)
    assert result.doubt[:4] == [None, "blank", "unfamiliar", "unfamiliar"]
    assert result.doubt == [nlp(text)._.doubt for text in texts]
    assert result.predicted[3] and "suggested" not in result.columns()


def test_a_toss_up_is_unsure(noisy):
    texts, _ = graded(300, 1)
    result = gistline.predict(noisy, texts)
    doubts = np.array(result.doubt)
    familiar = doubts != "unfamiliar"
    assert (doubts == "unsure").sum() > 5
    assert ((doubts == "unsure") == (result.confidence < 0.6))[familiar].all()
    assert result.doubt == [doc._.doubt for doc in noisy.pipe(texts)]


@pytest.mark.parametrize("copies", [1, 3])
def test_few_new_texts_of_the_same_kind_are_unfamiliar(copies):
    texts, labels = graded(600, 2)
    nlp = gistline.train(texts * copies, labels * copies, lang="en", topics=0, tune=False)
    share = gistline.predict(nlp, graded(2000, 3)[0]).doubt.count("unfamiliar") / 2000
    assert 0.002 < share < 0.05


def test_a_precision_holds_on_new_texts_and_abstentions_keep_their_guess(noisy):
    texts, labels = graded(4000, 1)
    plain, strict = gistline.predict(noisy, texts), gistline.predict(noisy, texts, precision=0.95)
    kept = np.array([label is not None for label in strict.predicted])
    is_right = np.array(plain.predicted) == labels
    assert is_right.mean() < 0.9
    assert 0.94 < is_right[kept].mean() < 0.97
    assert [doubt is None for doubt in strict.doubt] == kept.tolist()
    assert np.where(kept, strict.predicted, strict.suggested).tolist() == plain.predicted
    assert not any(np.array(strict.suggested)[kept])


def test_the_curve_counts_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    scores = rng.random((300, 1)).round(2)
    right = rng.random((300, 1)) < scores
    curve = PrecisionCurve.of(scores, np.ones((300, 1), bool), right)
    precisions, _, cut_offs = precision_recall_curve(right[:, 0], scores[:, 0])
    assert curve.scores.tolist() == cut_offs.tolist()
    assert curve.right / curve.answers == pytest.approx(precisions[:-1])
    found = curve.cut_off(0.8)
    assert found.kept == (scores >= found.score).mean()
    assert found.precision == right[scores >= found.score].mean() > 0.8


def test_the_command_counts_doubts_and_warns_only_of_drift(nlp, tmp_path):
    gistline.save_pipeline(nlp, tmp_path / "model")

    def predict(texts):
        data = write_csv(tmp_path / "new.csv", id=range(len(texts)), text=texts)
        output = tmp_path / f"{len(texts)}.csv"
        err = run("predict", tmp_path / "model", data, "-o", output, "--precision", 0.9).err
        return err, read_csv(output)

    err, rows = predict([*reviews(97, 5)[0], "", OFF_TOPIC, OFF_TOPIC])
    assert err.splitlines()[-1].endswith("97 rows without doubt; 1 blank, 2 unfamiliar, 0 unsure")
    assert rows[-1]["suggested"] in ("neg", "pos") and not rows[-1]["predicted"]
    assert "50% of the texts are unfamiliar" in predict(reviews(20, 5)[0] + [OFF_TOPIC] * 20)[0]


def test_a_precision_that_no_score_supports_is_refused(tmp_path):
    texts, labels = reviews(200)
    nlp = gistline.train(texts, random.Random(1).sample(labels, 200), topics=0, tune=False)
    with pytest.raises(gistline.GistlineError, match=r"0\.95 cannot be reached"):
        gistline.predict(nlp, texts, precision=0.95)
    old, data = ROOT / "tests/ship/format_1/pipeline", write_csv(tmp_path / "a.csv", text=texts)
    assert "Retrain it" in refusal("predict", old, data, "--precision", 0.9)


@pytest.mark.parametrize(
    ("labels", "is_scale"),
    [
        ("1 2 4 5", True),
        ("-1 0 1", True),
        ("0.5 1.0 4.5 5.0", True),
        ("0 25 100", True),
        ("1 3 10", True),
        ("0 1", False),
        ("1 2 nan", False),
        ("200 404 500", False),
        (" ".join(map(str, range(77))), False),
    ],
)
def test_only_numbers_on_a_short_scale_are_ratings(labels, is_scale):
    assert (rating_scale(labels.split()) is not None) == is_scale


def test_ratings_get_their_expected_value(nlp):
    texts, labels = reviews(120)
    stars = [(10, 9)[row % 4 // 2] if label == "pos" else 1 for row, label in enumerate(labels)]
    rated = gistline.train(texts, stars, topics=0, tune=False)
    columns = gistline.predict(rated, [texts[1], ""]).columns(scores=True)
    mean = sum(star * columns[f"score:{star}"][0] for star in (1, 9, 10))
    assert columns["expected"] == [pytest.approx(mean, abs=1e-4), None]
    assert "expected" not in gistline.predict(nlp, texts[:1]).columns()
