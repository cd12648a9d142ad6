"""A command claims no more than its model knows."""

import json
import random
import shlex

import pytest
from commands import read_csv, run, write_csv
from planted import reviews, subject_labels

import gistline

QUICK = ("--no-tune", "--topics", 0)


@pytest.fixture
def noise(tmp_path):
    texts, labels = reviews(200)
    return write_csv(tmp_path / "noise.csv", text=texts, label=random.Random(1).sample(labels, 200))


def test_blank_rows_and_unknown_words_get_no_label_and_are_counted(nlp, tmp_path):
    gistline.save_pipeline(nlp, tmp_path / "model")
    texts = ["The bed was superb.", "", "zzz qqq", "The soup was awful."]
    data = write_csv(tmp_path / "new.csv", id=range(4), text=texts)
    err = run("predict", tmp_path / "model", data, "-o", tmp_path / "out.csv").err
    assert [row["predicted"] for row in read_csv(tmp_path / "out.csv")] == ["pos", "", "", "neg"]
    assert "1 blank, 1 unfamiliar" in err
    assert gistline.evaluate(nlp, ["zzz qqq"] * 2, ["neg", "pos"]).accuracy == 0


def test_a_model_of_codes_labels_them_though_they_are_no_words():
    rng = random.Random(0)
    texts = ["".join(rng.choices("bcdfg", k=6)) + end for end in ("xx", "yy") * 150]
    nlp = gistline.train(texts[:280], ["x", "y"] * 140, "en", topics=0)
    assert gistline.predict(nlp, [*texts[280:], " "]).predicted == ["x", "y"] * 10 + [None]


def test_random_labels_are_called_no_better_than_guessing(noise, tmp_path):
    assert "no better than guessing" in run("train", noise, "-o", tmp_path / "m", *QUICK).out
    texts, labels = reviews(200)
    real = write_csv(tmp_path / "real.csv", text=texts, label=labels)
    assert "guessing" not in run("train", real, "-o", tmp_path / "m", *QUICK).out
    assert "no better than guessing" in run("evaluate", tmp_path / "m", noise).out
    report = run("report", tmp_path / "m", noise, "-o", tmp_path / "report.html")
    assert "no better than guessing" in report.out


def test_a_model_above_chance_but_below_its_baseline_is_no_better_either(nlp):
    texts, labels = reviews(400, seed=2)
    labels = ["neg" if row % 8 == 0 else "pos" for row in range(400)]
    scores = gistline.evaluate(nlp, texts, labels)
    assert scores.per_label["neg"]["recall"] > 0.9 and scores.accuracy < scores.baseline.accuracy
    assert not scores.beats_guessing


def test_an_audit_with_a_model_near_chance_accuses_no_row(noise, tmp_path):
    out = run("audit", noise, "-o", tmp_path / "audit.csv").out
    assert "no better than guessing" in out and "Doubtful" not in out
    assert read_csv(tmp_path / "audit.csv") == []


def test_a_missing_key_of_cats_is_neither_learned_nor_scored_as_no(tmp_path):
    texts, opinions = reviews(400)
    lines = []
    for row, subject in enumerate(subject_labels(400)):
        cats = {"good": int(opinions[row] == "pos"), "food": int(subject == "food"), "any": 1}
        if cats["food"] and row % 5:  # Most texts about food were never asked about it.
            del cats["food"]
        lines.append(json.dumps({"text": texts[row], "cats": cats}))
    (tmp_path / "cats.jsonl").write_text("\n".join(lines))
    run("train", tmp_path / "cats.jsonl", "-o", tmp_path / "model", *QUICK)
    model = gistline.load(tmp_path / "model")
    (scores,) = model.predict(["We saw the pizza, the soup and the chef."]).scores
    assert scores[model.labels.index("food")] > 0.8
    assert model.record.held_out["per_label"]["food"]["precision"] > 0.9


def test_the_options_that_tune_suggests_train_its_best_row(tmp_path):
    texts, labels = reviews(60)
    data = write_csv(tmp_path / "data.csv", text=texts, label=labels)
    (tmp_path / "my words.txt").write_text("pizza\n")
    options = ["--stop-words", tmp_path / "my words.txt", "--lemma-mode", "porter"]
    out = run("tune", data, "--grid", "drop_stop_words=true", "--grid", "lemmas=true", *options).out
    run("train", data, "-o", tmp_path / "m", *shlex.split(out.partition("gistline train:")[2]))
    terms = gistline.load(tmp_path / "m").ngrams.terms
    assert "batteri" in terms and "the" in terms and "pizza" not in terms
