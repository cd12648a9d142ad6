import json

import pandas
import pytest
from commands import read_csv, refusal, run, write_csv
from planted import reviews

import gistline
from gistline.workflow import predict as predicting


@pytest.fixture(scope="module")
def model(nlp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    nlp.to_disk(folder)
    return folder


@pytest.fixture
def texts():
    return [*reviews(40, seed=3)[0], "Two\nlines, both awful", "", "zzz qqq"]


@pytest.fixture
def data(texts, tmp_path):
    return write_csv(tmp_path / "new.csv", id=[f"{n:03}" for n in range(len(texts))], text=texts)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_batches_come_out_in_order_with_the_scores_of_python(
    nlp, model, data, texts, tmp_path, monkeypatch, suffix
):
    monkeypatch.setattr(predicting, "_MOST_ROWS", 7)
    output = tmp_path / f"out.{suffix}"
    run("predict", model, data, "-o", output, "--scores")
    table = {
        "csv": lambda: pandas.read_csv(output, dtype={"id": str}),
        "xlsx": lambda: pandas.read_excel(output, engine="openpyxl", dtype={"id": str}),
        "jsonl": lambda: pandas.read_json(output, lines=True, dtype={"id": str}),
        "parquet": lambda: pandas.read_parquet(output),
    }[suffix]()
    expected = gistline.predict(nlp, texts)
    assert list(table)[2:7] == ["predicted", "confidence", "doubt", "topic", "score:neg"]
    assert table["id"].tolist() == [f"{n:03}" for n in range(len(texts))]
    assert table["predicted"].fillna("").tolist() == [label or "" for label in expected.predicted]
    assert table["score:pos"].tolist() == pytest.approx(expected.scores[:, 1], abs=1e-5)


def test_an_unsure_row_is_kept_with_no_label(model, data):
    out = run("predict", model, data, "--min-confidence", 0.3, "--format", "jsonl").out
    predicted = [json.loads(line)["predicted"] for line in out.splitlines()]
    assert predicted[-2:] == [None, None] and None not in predicted[:40]


@pytest.mark.parametrize("fault", ["reading", "writing"])
def test_a_late_failure_leaves_no_output(model, data, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(predicting, "_MOST_ROWS", 100)
    with data.open("a", encoding="utf-8") as file:
        file.write("7,a good room\n" * 2000)
        file.write('8,"cut sh' if fault == "reading" else f"8,{'long ' * 7000}\n")
    refusal("predict", model, data, "-o", tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == [data]


def test_a_folder_that_is_not_a_pipeline_is_refused(data, tmp_path):
    assert "not a pipeline" in refusal("predict", tmp_path, data)


def test_evaluation_prints_and_saves_the_same_scores_and_the_wrong_rows(model, tmp_path):
    texts, labels = reviews(40, seed=3)
    data = write_csv(tmp_path / "test.csv", text=texts, label=["pos", *labels[1:]])
    saved, wrong = tmp_path / "scores.json", tmp_path / "wrong.csv"
    scores = json.loads(
        run("evaluate", model, data, "--json", "-o", saved, "--mistakes", wrong).out
    )
    assert scores["accuracy"] == scores["micro_f1"] == 39 / 40
    assert [mistake["row"] for mistake in scores.pop("misclassified")] == [2]
    assert scores == json.loads(saved.read_text())
    assert [(row["text"], row["predicted"]) for row in read_csv(wrong)] == [(texts[0], "neg")]
    out = run("evaluate", model, data).out
    assert "97.5%" in out and "95% interval" in out and texts[0][:40] in out


def test_a_model_remembers_how_its_labels_were_mapped_and_dropped(tmp_path):
    texts, labels = reviews(100)
    stars = [3] * 10 + [{"neg": 1, "pos": 5}[label] for label in labels[10:]]
    data, model = write_csv(tmp_path / "a.csv", text=texts, stars=stars), tmp_path / "model"
    rules = ["--map", "1-2=0", "--map", "4-5=1", "--drop", 3]
    run("train", data, "-o", model, "--no-tune", "--topics", 0, *rules)
    expected = run("evaluate", model, data, "--json", *rules).out
    assert run("evaluate", model, data, "--json").out == expected
    mapped = write_csv(tmp_path / "b.csv", text=texts[10:], label=[n // 5 for n in stars[10:]])
    scores = json.loads(run("evaluate", model, mapped, "--json").out)
    assert scores["confusion"] == json.loads(expected)["confusion"]
