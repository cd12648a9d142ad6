import json
import shutil
import subprocess
import sys

import pytest
import spacy
from commands import ROOT, SAMPLE, refusal, run, write_csv
from planted import chinese_reviews, reviews
from spacy.cli.train import train as spacy_train
from thinc.api import Config

from gistline.data.read import read_dataset
from gistline.ship.project import project_files


def test_the_checkout_holds_what_init_writes():
    """To update the checkout, run `gistline init . --force`."""
    files = project_files()
    for name in ("project.yml", "assets/sample.csv"):
        assert (ROOT / name).read_text("utf-8") == files.pop(name)
    assert {f"configs/{path.name}" for path in ROOT.glob("configs/*.cfg")} == set(files)
    for name, text in files.items():
        saved = Config().from_disk(ROOT / name, interpolate=False)
        assert saved == Config().from_str(text, interpolate=False), name


def test_init_replaces_an_edited_file_only_by_force(tmp_path):
    (tmp_path / "project.yml").write_text("mine")
    assert "--force" in refusal("init", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["project.yml"]
    run("init", tmp_path, "--force")
    assert "workflows" in (tmp_path / "project.yml").read_text()


def test_the_three_splits_hold_every_row_once(tmp_path):
    run("split", SAMPLE, "-o", tmp_path)
    parts = [read_dataset(tmp_path / f"{name}.jsonl").texts for name in ("train", "dev", "test")]
    assert list(map(len, parts)) == [144, 16, 40]
    assert sorted(text for part in parts for text in part) == sorted(read_dataset(SAMPLE).texts)


@pytest.mark.parametrize(
    ("columns", "options", "lang", "last"),
    [
        ({"text": chinese_reviews(60)[0]}, [], "zh", ["topic_tagger"]),
        (
            {"text": reviews(60)[0], "label": [f"a, {row % 10}" for row in range(60)]},
            ["--topics", 0, "--label-separator", "none"],
            "en",
            ["ngram_textcat"],
        ),
    ],
)
def test_the_config_is_fitted_to_the_data(tmp_path, columns, options, lang, last):
    data = write_csv(tmp_path / "data.csv", **columns)
    run("split", data, "-o", tmp_path, "--config", ROOT / "configs/default.cfg", *options)
    paths = {f"paths.{name}": str(tmp_path / f"{name}.jsonl") for name in ("train", "dev")}
    spacy_train(tmp_path / "config.cfg", tmp_path / "training", overrides=paths)
    nlp = spacy.load(tmp_path / "training" / "model-best")
    assert (nlp.lang, nlp.pipe_names[2:]) == (lang, last)
    assert set(nlp.meta["gistline"]["label_counts"]) == set(columns.get("label", ()))


def test_run_all_ends_in_a_wheel_and_repeats_only_what_changed(tmp_path):
    folder = tmp_path / "my project"
    run("init", folder)
    data = shutil.copy(SAMPLE, tmp_path / "Jo's reviews.csv")

    def project(*arguments):
        command = [sys.executable, "-m", "spacy", "project", "run", "all", folder]
        return subprocess.check_output([*command, "--vars.data", data, *arguments], text=True)

    out = project()
    assert "Majority baseline" in out and "coherence" in out
    assert json.loads((folder / "metrics/scores.json").read_text())["texts"] == 40
    assert (folder / "metrics/report.html").is_file()
    assert (folder / "packages/en_gistline-0.1.0-py3-none-any.whl").is_file()
    assert project("--dry").count("Skipping") == 6
    assert "Skipping 'split'" not in project("--dry", "--vars.topics", "3")
    with data.open("a") as file:
        file.write("201,The parcel came early.,positive\n")
    assert "Skipping 'split'" not in project("--dry")
