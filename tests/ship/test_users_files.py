"""No command replaces or deletes a file that Gistline did not write."""

import csv
import shutil

import pytest
import spacy
from commands import refusal, run
from planted import reviews

from gistline.workflow.storage import save_pipeline

QUICK = ("--no-tune", "--lang", "en", "--topics", 0)


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "data" / "a.csv"
    path.parent.mkdir()
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([("text", "label"), *zip(*reviews(60), strict=True)])
    return path


@pytest.mark.parametrize("save", [save_pipeline, spacy.Language.to_disk])
def test_a_model_folder_keeps_the_users_files(nlp, data, tmp_path, save):
    model = tmp_path / "model"
    save(nlp, model)
    (model / ".git").mkdir()
    mine = [model / name for name in ("NOTES.md", ".git/HEAD", "vocab/notes.txt")]
    for file in mine:
        file.write_text("mine")
    model.chmod(0o700)
    mode = model.stat().st_mode
    run("topics", model, "--rename", "1=delivery")
    assert "delivery" in spacy.load(model).get_pipe("topic_tagger").labels
    run("train", data, "-o", model, *QUICK)
    assert not (model / "topic_tagger").exists()
    assert [file.read_text() for file in mine] == ["mine"] * 3
    assert model.stat().st_mode == mode


def test_an_edited_meta_file_stops_training_but_survives_a_rename(saved, data, tmp_path):
    model = shutil.copytree(saved, tmp_path / "model")
    meta = model / "meta.json"
    meta.write_text(meta.read_text().replace('"author":""', '"author":"Ann"'))
    assert "has been changed" in refusal("train", data, "-o", model, *QUICK)
    run("topics", model, "--rename", "1=delivery")
    assert spacy.load(model).meta["author"] == "Ann"


def test_another_programs_folder_is_refused(data, tmp_path):
    spacy.blank("en").to_disk(tmp_path / "spacy")
    (tmp_path / "other").mkdir()
    for name in ("config.cfg", "meta.json"):
        (tmp_path / "other" / name).write_text("mine")
    for folder in (tmp_path / "spacy", tmp_path / "other"):
        before = (folder / "config.cfg").read_text()
        assert "not a pipeline of Gistline's" in refusal("train", data, "-o", folder, *QUICK)
        assert (folder / "config.cfg").read_text() == before


@pytest.mark.parametrize(
    ("name", "option"),
    [("predict", "-o"), ("evaluate", "--mistakes"), ("evaluate", "-o"), ("report", "-o")],
)
def test_an_output_in_the_input_folder_or_over_a_users_file_is_refused(saved, data, name, option):
    mine = shutil.copy(data, data.parent.parent / "mine.csv")
    for output in (data, data.with_name("new.csv")):
        assert "inside the input" in refusal(name, saved, data.parent, option, output)
    assert "no record" in refusal(name, saved, data, option, mine)
    assert list(data.parent.iterdir()) == [data]
    assert mine.read_bytes() == data.read_bytes()


def test_a_split_is_repeatable_but_spares_an_older_test_file(data, tmp_path):
    for share in (0.2, 0.3):
        run("split", data, "-o", tmp_path / "corpus", "--test-share", share)
    (tmp_path / "test.jsonl").write_text("mine")
    assert "test.jsonl exists" in refusal("split", data, "-o", tmp_path)
    assert [file.read_text() for file in tmp_path.glob("*.jsonl")] == ["mine"]
