"""A saved pipeline gives away no training text, and no word that its models do not use."""

import json
import zipfile

import pytest
import spacy
from planted import reviews
from spacy.cli.train import train

from gistline.pipeline.assembly import COMPONENTS, assemble, training_config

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
        training_config(assemble("en", {name: {} for name in COMPONENTS})).to_disk(tmp_path / "cfg")
        train(
            tmp_path / "cfg", folder, overrides={"paths.train": str(data), "paths.dev": str(data)}
        )
        folder /= "model-best"
    content = saved_text(folder)
    assert "pizza" in content
    assert [found for found in [*SECRETS, *texts] if found.lower() in content] == []
    assert "pizza" not in json.loads((folder / "vocab" / "strings.json").read_text())
    assert spacy.load(folder)("The pizza was great.").cats["pos"] > 0.5
