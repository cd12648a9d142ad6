"""Gistline's components among spaCy's own machinery."""

import subprocess
import sys
import zipfile

import pytest
import spacy
from commands import ROOT, run, write_csv
from planted import reviews, subject_labels
from spacy.cli.train import train as spacy_train
from spacy.language import Language
from spacy.training import Example
from spacy.util import ignore_error

import gistline
from gistline.workflow.card import model_card

TEXTS, LABELS = reviews(80)
FIXED = ROOT / "configs" / "classifier_fixed.cfg"


@pytest.fixture
def data(tmp_path):
    return write_csv(tmp_path / "data.csv", text=TEXTS, label=LABELS)


@pytest.fixture
def saved(nlp, tmp_path):
    gistline.save_pipeline(nlp, tmp_path / "model")
    return tmp_path / "model"


@Language.component("planted_failure")
def planted_failure(doc):
    if "fail" in doc.text:
        raise ValueError("planted")
    return doc


def test_the_commands_of_a_standard_pipeline_import_no_spacy_torch_or_scikit_learn(saved, data):
    commands = [
        ["predict", saved, data],
        ["evaluate", saved, data],
        ["explain", saved, "good pizza"],
        ["topics", saved, data],
        ["report", saved, data, "-o", saved.parent / "report.html"],
    ]
    code = f"""
import contextlib, sys, gistline, gistline.cli
for command in {[list(map(str, command)) for command in commands]!r}:
    try:
        gistline.cli.main(command)
    except SystemExit as exit:
        assert not exit.code, command
assert gistline.predict(gistline.load({str(saved)!r}), ["superb"]).predicted == ["pos"]
print("imported:", sorted({{"spacy", "thinc", "torch", "sklearn"}} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("ted: []\n")


def test_rows_stay_aligned_when_an_error_handler_drops_a_doc(saved):
    nlp = spacy.load(saved)
    nlp.add_pipe("planted_failure", first=True)
    nlp.set_error_handler(ignore_error)
    texts = ["The bed was awful.", "fail", "The bed was superb."]
    assert gistline.predict(nlp, texts).predicted == ["neg", None, "pos"]


def test_fit_on_a_loaded_pipeline_forgets_the_old_scores_and_label_rules(data, tmp_path):
    run("train", data, "-o", tmp_path / "model", "--map", "pos=good", "--topics", 0)
    nlp = spacy.load(tmp_path / "model")
    assert "held out" in model_card(nlp) and nlp.meta["gistline"]["label_map"]
    rows = zip(TEXTS, subject_labels(80), strict=True)
    examples = [Example.from_dict(nlp.make_doc(text), {"cats": {name: 1}}) for text, name in rows]
    nlp.get_pipe("ngram_textcat").fit(examples)
    card = model_card(nlp)
    assert "held out" not in card and "development" not in card and "good" not in card
    assert not nlp.meta["gistline"]["label_map"]


def test_spacy_train_records_what_the_command_does(data, tmp_path):
    dev = write_csv(
        tmp_path / "dev.csv", **dict(zip(("text", "label"), reviews(30, 1), strict=True))
    )
    run("train", data, "-o", tmp_path / "m", "--test", dev, "--map", "pos=good", "--no-tune")
    paths = {"paths.train": str(data), "paths.dev": str(dev)}
    rules = {"corpora.train.options": {"label_map": {"pos": "good"}}}
    spacy_train(FIXED, tmp_path, overrides=paths | rules)
    ours, theirs = (gistline.load(tmp_path / name).record for name in ("m", "model-best"))
    for record in (ours, theirs):
        record.held_out["calibration_error"] = round(record.held_out["calibration_error"], 4)
    assert ours == theirs


def test_spacy_train_and_vectors_show_a_reading_warning(tmp_path, caplog):
    data = write_csv(tmp_path / "data.csv", text=[*TEXTS, "", "a b"], label=[*LABELS, "pos", "neg"])
    spacy_train(FIXED, tmp_path, overrides={"paths.train": str(data), "paths.dev": str(data)})
    assert "no text" in caplog.text
    assert "no text" in run("vectors", "train", data, "-o", tmp_path / "v", "--dimensions", 4).err


def test_spacy_train_scores_a_dev_text_past_spacys_length_limit(data, tmp_path):
    long = "The bed was superb. " + "wwwwwwwww " * 100_001
    dev = write_csv(tmp_path / "dev.csv", text=[long, *TEXTS[:9]], label=["pos", *LABELS[:9]])
    spacy_train(FIXED, tmp_path, overrides={"paths.train": str(data), "paths.dev": str(dev)})
    assert gistline.load(tmp_path / "model-best").record.held_out["texts"] == 10


@pytest.mark.parametrize("fault", [MemoryError("no room"), ImportError("libfoo is missing")])
def test_a_fault_of_the_machine_is_not_called_damage(saved, monkeypatch, fault):
    def fail(*arguments, **options):
        raise fault

    monkeypatch.setattr("numpy.lib.format.read_array", fail)
    for load in (gistline.load, spacy.load):
        with pytest.raises(Exception, match=str(fault)) as caught:
            load(saved)
        assert "retrain" not in str(caught.value)


@pytest.mark.parametrize("route", ["gistline train", "spacy train"])
def test_no_local_path_is_saved_or_shipped(data, tmp_path, route):
    private = tmp_path / "clientname"
    private.mkdir()
    (private / "stop.txt").write_text("the\n")
    (private / "v.txt").write_text("like 1 0\nn't 0 1\n")
    data, folder = data.rename(private / "data.csv"), tmp_path / "model-best"
    if route == "gistline train":
        options = ["--stop-words", private / "stop.txt", "--vectors", private / "v.txt"]
        run("train", data, "-o", folder, "--model", "vectors", *options)
    else:
        overrides = {
            **dict.fromkeys(["paths.train", "paths.dev"], str(data)),
            "components.stopword_filter.base": str(private / "stop.txt"),
            "components.vector_textcat.vectors": str(private / "v.txt"),
        }
        spacy_train(ROOT / "configs" / "vectors.cfg", tmp_path, overrides=overrides)
    run("package", folder, "-o", tmp_path / "wheels")
    with zipfile.ZipFile(next(tmp_path.glob("wheels/*.whl"))) as wheel:
        shipped = b"".join(map(wheel.read, wheel.namelist()))
    assert b"stop.txt" in shipped
    assert b"clientname" not in shipped + (folder / "config.cfg").read_bytes()
