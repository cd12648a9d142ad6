import json
import subprocess
import sys

import numpy as np
import pytest
from commands import read_csv, refusal, run, write_csv
from planted import reviews, subject_labels

import gistline
from gistline.classify.intervals import paired_difference_interval

TEXTS, LABELS = reviews(120, seed=3)


def quick(texts, labels):
    return gistline.train(texts, labels, "en", topics=0, tune=False)


@pytest.fixture(scope="module")
def folder(nlp, tmp_path_factory):
    """The model in `poor` learned that all films are good, and its labels are in capitals."""
    folder = tmp_path_factory.mktemp("compare")
    texts, labels = reviews(200)
    subjects = subject_labels(200)
    labels = ["POS" if s == "film" else x.upper() for x, s in zip(labels, subjects, strict=True)]
    gistline.save_pipeline(quick(texts, labels), folder / "poor")
    gistline.save_pipeline(nlp, folder / "good")
    write_csv(folder / "data.csv", text=TEXTS, label=LABELS)
    return folder


def test_the_difference_and_the_changed_rows_follow_from_the_predictions(folder, tmp_path):
    models = folder / "poor", folder / "good"
    out = run("compare", *models, folder / "data.csv", "--json", "-o", tmp_path / "changed.csv").out
    found = json.loads(out)
    a, b = (np.char.lower(gistline.load(model).predict(TEXTS).predicted) for model in models)
    assert (found["a"]["accuracy"], found["b"]["accuracy"]) == ((a == LABELS).mean(), 1)
    assert found["difference"] == pytest.approx((a != LABELS).mean())
    assert found["agreement"] == pytest.approx((a == b).mean())
    assert 0 < found["difference_interval"][0] < found["difference"]
    assert found["verdict"].startswith("B is really better")
    assert found["labels"][0]["label"] == "NEG"
    rows = read_csv(tmp_path / "changed.csv")
    assert [int(row["row"]) - 2 for row in rows] == np.flatnonzero(a != b).tolist()
    assert {(row["label"], row["predicted_a"], row["right"]) for row in rows} == {
        ("NEG", "POS", "B")
    }


def test_the_table_has_scores_speed_size_and_the_labels_that_lost(folder):
    out = run("compare", folder / "good", folder / "poor", folder / "data.csv").out
    for part in ("Accuracy", "Texts a second", "Size in MB", "Lost: 2 labels", "really worse"):
        assert part in out


def test_the_size_is_that_of_the_pipeline_alone(folder, nlp):
    size = sum(p.stat().st_size for p in (folder / "good").rglob("[!.]*") if p.is_file())
    (folder / "good" / "notes.txt").write_text("mine" * 100)
    found = gistline.compare(folder / "good", nlp, TEXTS, LABELS)
    assert (found.a.bytes, found.b.bytes) == (size, None)
    assert found.difference == 0 and "all the same" in found.verdict


def test_a_small_lead_is_not_called_real(folder):
    found = gistline.compare(folder / "poor", folder / "good", TEXTS[:16], LABELS[:16])
    assert found.difference > 0 and "not clearly better" in found.verdict


def test_no_verdict_is_given_on_texts_that_a_model_learned_from(nlp):
    found = gistline.compare(nlp, quick(TEXTS, LABELS), TEXTS, LABELS)
    assert found.verdict.startswith("B learned from many of these texts")


@pytest.mark.parametrize("columns", [{}, {"category": subject_labels(120)}])
def test_without_labels_it_gives_the_agreement_and_the_rows(folder, tmp_path, columns):
    data = write_csv(tmp_path / "new.csv", text=TEXTS, **columns)
    out = run("compare", folder / "poor", folder / "good", data, "-o", tmp_path / "o.csv").out
    rows = read_csv(tmp_path / "o.csv")
    assert f"agree on {1 - len(rows) / 120:.1%} of 120 texts" in out and "Accuracy" not in out
    assert "label" not in rows[0] and rows[0]["predicted_a"] != rows[0]["predicted_b"]


def test_each_model_reads_the_column_that_it_was_trained_on(tmp_path):
    def table(name, seed):
        texts, labels = reviews(80, seed)
        titles = [text.split(".")[0] for text in reviews(81, seed + 1)[0][1:]][::-1]
        return write_csv(tmp_path / name, title=sorted(titles), body=texts, label=labels)

    for column in ("title", "body"):
        options = "--text", column, "--no-tune", "--topics", 0, "--test-share", 0
        run("train", table("train.csv", 0), "-o", tmp_path / column, *options)
    out = run("compare", tmp_path / "title", tmp_path / "body", table("test.csv", 5), "--json").out
    assert json.loads(out)["b"]["accuracy"] > 0.95 > 0.7 > json.loads(out)["a"]["accuracy"]


def test_what_cannot_be_compared_or_written_is_refused(folder):
    models, data = (folder / "poor", folder / "good"), folder / "data.csv"
    assert "would replace the input" in refusal("compare", *models, data, "-o", data)
    with pytest.raises(gistline.GistlineError, match="Model B has no classifier"):
        gistline.compare(models[0], gistline.train(TEXTS, lang="en", topics=2), TEXTS)


@pytest.mark.parametrize(
    ("texts", "gain", "loss"),
    [(50, 0.1, 0.1), (200, 0.08, 0.03), (200, 0.3, 0.02), (2000, 0.01, 0.02)],
)
def test_the_interval_covers_the_true_difference_95_times_in_100(texts, gain, loss):
    draws = np.random.default_rng(0).multinomial(texts, [gain, loss, 1 - gain - loss], 4000)
    low, high = np.array([paired_difference_interval(*draw[:2], texts) for draw in draws]).T
    assert 0.94 < np.mean((low <= gain - loss) & (gain - loss <= high)) < 0.97


def test_scoring_commands_import_no_training_library(folder, tmp_path):
    code = """if True:
        import sys
        from gistline.cli import make_app
        for line in ("evaluate good data.csv --by label", "compare good poor data.csv"):
            make_app()(line.split(), standalone_mode=False)
        make_app()(["report", "good", "data.csv", "-o", sys.argv[1]], standalone_mode=False)
        assert not {"spacy", "torch", "sklearn"} & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", code, tmp_path / "r.html"], cwd=folder, check=True)
