"""A saved pipeline gives away no training text, and no word that its models do not use."""

import json
import zipfile

import pytest
import spacy
from commands import SAMPLE, read_csv, run, write_csv
from planted import reviews
from spacy.cli.train import train

from gistline.pipeline.configs import training_config
from gistline.runtime.spec import make_spec

SECRETS = ["quillfeather", "zanzibarmail", "4929571234560017"]


def saved_text(folder):
    contents = []
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        contents.append(file.read_bytes())
        if file.suffix == ".zip":
            with zipfile.ZipFile(file) as archive:
                contents += map(archive.read, archive.namelist())
    return b"\n".join(contents).decode(errors="replace").lower()


@pytest.mark.parametrize("route", ["gistline train", "spacy train"])
def test_a_string_that_occurs_once_is_not_saved(command, tmp_path, route):
    texts, labels = reviews(120)
    for row, secret in enumerate(["Quillfeather@zanzibarmail.example", "4929571234560017"]):
        texts[row] += f" Write to {secret}"
    data, folder = tmp_path / "train.jsonl", tmp_path / "out"
    rows = ({"text": text, "label": label} for text, label in zip(texts, labels, strict=True))
    data.write_text("\n".join(map(json.dumps, rows)))
    if route == "gistline train":
        command("train", data, "-o", folder, "--lang", "en", "--test-share", 0, check=True)
    else:
        training_config(make_spec()).to_disk(tmp_path / "cfg")
        train(
            tmp_path / "cfg", folder, overrides={"paths.train": str(data), "paths.dev": str(data)}
        )
        folder /= "model-best"
    content = saved_text(folder)
    assert "pizza" in content
    assert [found for found in [*SECRETS, *texts] if found.lower() in content] == []
    assert "pizza" not in json.loads((folder / "vocab" / "strings.json").read_text())
    assert spacy.load(folder)("The pizza was great.").cats["pos"] > 0.5


REQUEST = "Refund Zebulon Quackenbush, zq@zanzibarmail.example, card 4929 5712 3456 0017, today."
SIGNATURE = "Zebulon Quackenbush\n14 Quillfeather Lane\nzq@zanzibarmail.example\n07700 900123"
DETAILS = ["zebul", "quack", "quill", "zanzi", "4929", "5712", "07700", "900123", "ottol"]
BOTH_KINDS = '[{"ngrams": [1, 3]}, {"tokens": "characters", "ngrams": [2, 5]}]'


@pytest.mark.parametrize("model", ["ngrams", "vectors"])
@pytest.mark.parametrize("kind", ["copies", "signature"])
def test_details_in_copies_or_in_a_signature_are_not_saved(tmp_path, kind, model):
    rows = read_csv(SAMPLE)
    texts, labels = [row["review"] for row in rows], [row["sentiment"] for row in rows]
    if kind == "copies":
        texts[:4] = [REQUEST, REQUEST, f"RE: {REQUEST}", "Ask Ottoline. Yours, Ottoline"]
    else:
        texts[::15] = [f"{text}\n{SIGNATURE}" for text in texts[::15]]
    data = write_csv(tmp_path / "data.csv", text=texts, label=labels)
    options = ["--set", f"ngram_textcat.settings={BOTH_KINDS}"] if model == "ngrams" else []
    run("train", data, "-o", tmp_path / "model", "--model", model, "--test-share", 0, *options)
    # Numbers are sought as whole JSON strings, since a few digits turn up in any checksum.
    sought = [f'"{detail}"' if detail.isdigit() else detail for detail in DETAILS]
    content = saved_text(tmp_path / "model")
    assert "breakfast" in content
    assert [detail for detail in sought if detail in content] == []
