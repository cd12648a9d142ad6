"""`suggest` writes rows to label, and `--corrections` reads them back."""

import json
import logging
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from commands import read_csv, refusal, run, write_csv
from planted import reviews, subject_labels

import gistline
from gistline.classify.readout import Readout
from gistline.classify.selection import most_varied
from gistline.classify.targets import Targets
from gistline.data.dataset import Dataset

TEXTS, LABELS = reviews(300)
TRUTH = dict(zip(TEXTS, LABELS, strict=True))
QUICK = "--topics", 0, "--no-tune", "--lang", "en"


def record(model):
    return json.loads((model / "meta.json").read_text())["gistline"]


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """A file in which 20 of 300 rows have a label and every text is repeated, and its model."""
    folder = tmp_path_factory.mktemp("loop")
    texts, labels = TEXTS + [text.upper() for text in TEXTS], LABELS[:20] + [""] * 580
    data = write_csv(folder / "data.csv", id=range(600), review=texts, label=labels)
    run("train", data, "-o", folder / "model", *QUICK, "--test-share", 0)
    return data, folder / "model"


def test_a_workbook_goes_round_the_loop(start, tmp_path):
    (data, model), sheet = start, tmp_path / "next.xlsx"
    run("suggest", model, data, "-n", 60, "-o", sheet)
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.iter_rows()
    names = ["id", "review", "label", "suggested", "correction", "picked"]
    assert [cell.value for cell in header] == names
    (rule,) = book.active.data_validations.dataValidation
    assert (str(rule.sqref), rule.type, rule.showErrorMessage) == ("E2:E61", "list", False)
    listing, cells = rule.formula1.split("!")
    assert [cell.value for (cell,) in book[listing][cells]] == ["neg", "pos"]
    marks = [row[5].value for row in rows]
    assert (marks.count("random"), marks.count("doubtful")) == (12, 48)
    first = {row[0].value % 300 for row in rows}
    assert len(first) == 60 and min(first) >= 20
    for row in rows:
        row[4].value = LABELS[row[0].value % 300].upper()
    book.save(sheet)

    better = tmp_path / "better"
    err = run("train", data, "-o", better, *QUICK, "--corrections", sheet).err
    assert "60 labels added, 0 changed" in err and "The last batch took the accuracy" in err
    assert list(record(better)["label_counts"]) == ["neg", "pos"]
    # The 20 rows that had labels, and both copies of each random row.
    assert record(better)["held_out"]["texts"] == 20 + 2 * 12
    assert record(better)["last_batch"]["fixed"] > record(better)["last_batch"]["broke"]
    # The second time, the model's own record has to rule out the labelled rows.
    for given in (("--corrections", sheet), ()):
        run("suggest", better, data, "-n", 50, "-o", tmp_path / "more.csv", *given)
        second = {int(row["id"]) % 300 for row in read_csv(tmp_path / "more.csv")}
        assert len(second) == 50 and second.isdisjoint({*first, *range(20)})


def test_doubtful_rows_are_the_least_confident(nlp):
    texts = reviews(300, seed=7)[0] + [
        f"We saw the {thing}." for thing in ("bed", "soup", "plot", "cable")
    ]
    chosen = gistline.suggest(nlp, texts, 5)
    confidence = gistline.predict(nlp, texts).confidence
    doubtful = [row.index for row in chosen if row.picked == "doubtful"]
    assert len(doubtful) == 4 and confidence[doubtful].max() <= np.sort(confidence)[26]


def test_without_a_classifier_the_rows_are_varied_and_avoid_what_is_labelled():
    chosen = gistline.suggest(gistline.train(TEXTS, lang="en", topics=2), TEXTS, 10)
    subjects = {subject_labels(300)[row.index] for row in chosen if row.picked == "varied"}
    assert len(subjects) == 4 and not any(row.suggested for row in chosen)
    points = np.repeat(np.eye(3), 20, axis=0) + np.random.default_rng(0).normal(0, 0.01, (60, 3))
    assert sorted(most_varied(points, 2, np.eye(3)[1:2], 0) // 20) == [0, 2]


def test_a_correction_beats_the_old_label_and_a_later_file_wins(start, tmp_path):
    texts = ["=The bed was so-so, I think.", *TEXTS[1:60]]
    data = write_csv(tmp_path / "data.csv", review=texts, label=LABELS[:60])
    run("predict", start[1], data, "-o", tmp_path / "scored.csv")
    rows = read_csv(tmp_path / "scored.csv")
    assert rows[0]["review"].startswith("'=")
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    first = write_csv(tmp_path / "1.csv", **columns, correction=["mixed", "neg", "neg"] + [""] * 57)
    second = write_csv(tmp_path / "2.csv", text=[texts[1], TEXTS[70]], correction=["pos", "mixed"])
    options = "--corrections", first, "--corrections", second, "--test-share", 0
    err = run("train", data, "-o", tmp_path / "model", *QUICK, *options).err
    assert "1.csv: 0 labels added, 2 changed, 1 confirmed" in err
    assert "2.csv: 1 label added, 1 changed, 0 confirmed" in err
    assert "1.csv has new classes: mixed" in err
    assert record(tmp_path / "model")["label_counts"] == {"mixed": 2, "neg": 29, "pos": 30}
    assert 'a column "correction"' in refusal("train", data, "-o", tmp_path / "m", options[0], data)


def test_an_audits_corrections_mend_the_labels_and_keep_test_texts_out(tmp_path):
    data = write_csv(tmp_path / "data.csv", review=TEXTS[:100], label=["pos", *LABELS[1:100]])
    test = write_csv(tmp_path / "test.csv", review=TEXTS[100:120], label=["pos", *LABELS[101:120]])
    run("audit", data, "-o", tmp_path / "audit.csv", "--top", 3)
    rows = read_csv(tmp_path / "audit.csv")
    assert {row["correction"] for row in rows} == {""}
    rows.append(rows[0] | {"text": TEXTS[100]})
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    columns["correction"] = [TRUTH[text] for text in columns["text"]]
    options = "--test", test, "--corrections", write_csv(tmp_path / "fixed.csv", **columns)
    err = run("train", data, "--text", "review", "-o", tmp_path / "model", *QUICK, *options).err
    assert "1 label changed in the test set" in err
    assert record(tmp_path / "model")["label_counts"] == {"neg": 50, "pos": 50}


def test_files_that_disagree_get_a_warning(tmp_path):
    old = write_csv(tmp_path / "old.csv", text=TEXTS[:40], label=LABELS[:40])
    new = write_csv(tmp_path / "new.csv", text=TEXTS[38:50], label=["pos", *LABELS[39:50]])
    err = run("train", old, new, "-o", tmp_path / "model", *QUICK, "--test-share", 0).err
    assert "disagree on the label of 1 text" in err and "old.csv:40" in err


def test_in_python_a_batch_with_only_its_mistakes_corrected_is_not_scored(start, caplog):
    def train(batch):
        nlp = gistline.train(TEXTS, None, "en", 0, tune=False, corrections=batch)
        return nlp.meta["gistline"].get("held_out", {}).get("texts")

    batch = gistline.suggest(gistline.load(start[1]), TEXTS, 200)
    assert train([replace(row, correction=TRUTH[row.text]) for row in batch]) == 40
    wrong = [row for row in batch if row.suggested != TRUTH[row.text]]
    with caplog.at_level(logging.INFO, "gistline"):
        assert train([batch[0], *(replace(it, correction=TRUTH[it.text]) for it in wrong)]) is None
    assert "Only wrong guesses" in caplog.text


def test_calibration_leaves_out_the_rows_that_were_picked_for_being_hard():
    rng = np.random.default_rng(0)
    margins = rng.normal(size=(800, 1)).astype("f")
    chances = np.where(np.arange(800) < 400, 1 / (1 + np.exp(-3 * margins[:, 0])), 0.5)
    texts = list(map(str, range(800)))
    dataset = Dataset.from_values(texts, (rng.random(800) < chances).astype(int))

    def readout(picked):
        targets = Targets.of(replace(dataset, picked=frozenset(picked)))
        return Readout.learn(margins, targets, targets, 0)

    assert readout(texts[400:]).slope == pytest.approx(3, rel=0.2)
    assert readout(()).slope < 1.5
    assert readout(texts[5:]).precisions is None
