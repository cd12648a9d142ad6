"""explain, topics, tune and recipe."""

import csv
import json

import commands
import pytest
import spacy
from planted import reviews, subject_labels

import gistline


def run(*arguments):
    return commands.run(*arguments).out


@pytest.fixture
def model(nlp, tmp_path):
    nlp.to_disk(tmp_path / "model")
    return tmp_path / "model"


def write_table(path, count):
    texts, labels = reviews(count, 2)
    return commands.write_csv(path, text=texts, label=labels, product=subject_labels(count))


def test_explain_prints_the_text_and_sums_its_evidence(nlp, model):
    text = "The [bold]room[/bold] was not good \x1b[2J"
    found = gistline.explain(nlp, text)
    shown = run("explain", model, text)
    assert "[bold]room[/bold]" in shown
    assert "\x1b[2J" not in shown
    assert f"{found.margin:+.2f}  (margin" in shown
    assert json.loads(run("explain", model, text, "--json")) == found.to_json()


def test_explain_without_a_text_lists_the_strongest_terms(model):
    terms = json.loads(run("explain", model, "--length", 2, "--top", 4, "--json"))
    assert [[len(own["term"].split()) for own in terms[label]] for label in terms] == [[2] * 4] * 2


def test_topics_compares_by_any_column(model, tmp_path):
    data = write_table(tmp_path / "data.csv", 200)
    topics = json.loads(run("topics", model, data, "--by", "product", "--json"))
    assert {topic["leans"][0]["group"] for topic in topics} == set(subject_labels(8))
    by_label = json.loads(run("topics", model, data, "--json"))
    assert {lean["group"] for lean in by_label[0]["leans"]} == {"neg", "pos"}


def test_topics_saves_renames_and_merges_by_the_ids_that_were_shown(nlp, model):
    names = nlp.get_pipe("topic_tagger").labels
    assert "leisure" in run("topics", model, "--merge", "0,1", "--merge", "2,3=leisure")
    assert spacy.load(model).get_pipe("topic_tagger").labels == (names[0], "leisure")
    run("topics", model, "--rename", "0=work")
    assert spacy.load(model).get_pipe("topic_tagger").labels == ("work", "leisure")


def test_tune_saves_every_folds_score(tmp_path):
    data, table = write_table(tmp_path / "data.csv", 200), tmp_path / "grid.csv"
    grid = ["--grid", "ngrams=1-1,1-2", "--grid", "C=1,10", "--grid", "lemmas=true"]
    shown = run("tune", data, "--label", "label", *grid, "--folds", 3, "-o", table)
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert list(rows[0]) == ["ngrams", "C", "lemmas", "fold_1", "fold_2", "fold_3", "mean", "std"]
    assert [row["ngrams"] for row in rows] == ["1-1", "1-1", "1-2", "1-2"]
    assert float(rows[0]["mean"]) < float(rows[3]["mean"])  # Only pairs see "not good".
    assert '"ngrams": [1, 2]' in shown


def test_twenty_rows_go_through(model, tmp_path):
    data = write_table(tmp_path / "data.csv", 20)
    assert len(run("tune", data, "--label", "label").splitlines()) > 15
    assert len(json.loads(run("topics", model, data, "--json"))) == 4


@pytest.mark.parametrize(
    ("name", "figure"),
    [
        ("imdb", "tf-idf in unit rows: best accuracy"),
        ("collocations", "With bigrams: accuracy"),
        ("scaling", "counts, untuned (C = 1): accuracy"),
    ],
)
def test_a_recipe_runs_on_any_labelled_corpus(tmp_path, name, figure):
    data = write_table(tmp_path / "data.csv", 160)
    assert "known:" in run("recipe", name, data, "--label", "label", "-o", tmp_path / "out")
    assert json.loads((tmp_path / "out/figures.json").read_text())[figure]["value"] > 0.7
    assert list((tmp_path / "out").glob("charts*/*"))
