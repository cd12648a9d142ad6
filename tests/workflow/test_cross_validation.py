"""`train` scores a small file on every row."""

import random

import pytest
from commands import run, write_csv
from planted import reviews

import gistline
from gistline.classify.intervals import wilson_interval
from gistline.workflow import cross_validation

QUICK = ("--no-tune", "--topics", 0, "--lang", "en")


def train(tmp_path, texts, labels, *options):
    data = write_csv(tmp_path / "data.csv", text=texts, label=labels)
    finished = run("train", data, "-o", tmp_path / "model", *options)
    return finished, gistline.load(tmp_path / "model").record


def test_every_row_is_scored_by_a_model_that_was_tuned_without_it(tmp_path, monkeypatch):
    fits, fit = [], cross_validation.fit

    def spy(dataset, spec, previous, **options):
        assert previous is None and spec.classifier.tunes
        fits.append(set(dataset.texts))
        return fit(dataset, spec, **options)

    monkeypatch.setattr(cross_validation, "fit", spy)
    texts, labels = reviews(30)
    (_, out, err), record = train(tmp_path, texts, labels, "--topics", 0)
    assert sorted(text for seen in fits for text in set(texts) - seen) == sorted(texts * 3)
    assert (record.texts, record.held_out["texts"], record.held_out["folds"]) == (30, 30, 5)
    assert "in 5 folds" in out and err.count("Cross-validating") == 1
    low, high = record.held_out["accuracy_interval"]
    plain_low, plain_high = wilson_interval(record.held_out["accuracy"], 30)
    assert high - low > plain_high - plain_low


def test_copies_are_never_scored_by_a_model_of_their_original(tmp_path):
    texts, labels = reviews(60)
    random.Random(0).shuffle(labels)
    (_, out, _), record = train(tmp_path, texts * 3, labels * 3, *QUICK)
    low, high = record.held_out["accuracy_interval"]
    assert low < 0.5 < high and high - low > 0.24
    assert "may not help" in out


def test_a_rising_curve_asks_for_more_labels(tmp_path):
    """Each text has one telling word of sixty, so a model needs many texts to meet them all."""
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfgklmnprst", k=7)) for _ in range(60)]
    filler = ["".join(rng.choices("aeiouy", k=5)) for _ in range(30)]
    texts = [" ".join([words[row % 60], *rng.sample(filler, 3)]) for row in range(240)]
    (_, out, _), record = train(tmp_path, texts, ["a", "b", "c"] * 80, *QUICK)
    curve = record.held_out["learning_curve"]
    assert [point["texts"] for point in curve] == [60, 120, 192]
    assert curve[0]["accuracy"] + 0.2 < curve[-1]["accuracy"] == record.held_out["accuracy"]
    assert "More labels should help" in out


def test_the_only_example_of_a_label_counts_as_an_error(tmp_path):
    texts, labels = reviews(20)
    (_, _, err), record = train(tmp_path, texts, [*labels[:19], "odd"], *QUICK)
    assert record.held_out["per_label"]["odd"]["recall"] == 0 and "an error: odd" in err


def test_rows_are_held_out_where_a_fold_would_have_a_single_label(tmp_path):
    _, record = train(tmp_path, reviews(20)[0], ["usual"] * 19 + ["odd"], *QUICK)
    assert record.held_out["texts"] == 4


@pytest.mark.parametrize(("rows", "options"), [(1_500, ()), (100, ("--test-share", 0.2))])
def test_many_rows_or_a_given_share_are_held_out_once(tmp_path, rows, options):
    _, record = train(tmp_path, *reviews(rows), *QUICK, *options)
    assert record.held_out["texts"] == rows // 5 and "folds" not in record.held_out
