"""What a new user sees on the sample, whose answers assets/README.md lists."""

import json

import pytest
from commands import ROOT, read_csv, refusal, run, write_csv

SAMPLE = ROOT / "assets" / "sample.csv"
PLANTED_IDS = {14, 193, 270, 272, 320, 341, 567, 577}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first") / "model"
    run("train", SAMPLE, "-o", folder)
    return folder


def test_the_default_model_learns_the_sentiment(model):
    record = json.loads((model / "meta.json").read_bytes())["gistline"]
    assert record["label_column"] == "sentiment"
    assert record["held_out"]["accuracy"] >= 0.85


def test_the_app_is_the_one_theme_that_changes(model):
    lines = run("topics", model, SAMPLE, "--over", "date").out.splitlines()
    (change,) = [line for line in lines if " rises, " in line or " falls, " in line]
    assert "app" in change and "rises" in change


def test_the_audit_lists_the_planted_labels_and_few_others(tmp_path):
    rows = [row for row in read_csv(SAMPLE) if row["stars"] != "3"]
    wrong = [row for row in rows if (row["stars"] > "3") != (row["sentiment"] == "positive")]
    assert {int(row["id"]) for row in wrong} == PLANTED_IDS
    run("audit", SAMPLE, "-o", tmp_path / "audit.csv")
    listed = {int(row["row"]) - 1 for row in read_csv(tmp_path / "audit.csv")}
    assert len(listed & PLANTED_IDS) >= 6 >= len(listed - PLANTED_IDS)


def test_stars_that_do_not_follow_the_sentiment_leave_the_choice_to_the_user(tmp_path):
    columns = {name: [row[name] for row in read_csv(SAMPLE)] for name in ("review", "sentiment")}
    table = write_csv(tmp_path / "other.csv", **columns, stars=[1, 2, 3, 4, 5] * 160)
    assert "could be the label (sentiment, stars)" in refusal("inspect", table)
