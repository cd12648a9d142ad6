"""spaCy's `cats` are read as spaCy reads them: a missing label is unknown."""

import json

import pandas as pd
import pytest
from spacy import blank
from spacy.tokens import DocBin

from gistline.data.dataset import Dataset
from gistline.data.options import ReadOptions
from gistline.data.read import read_dataset
from gistline.errors import GistlineError

PARTIAL = [{"fee": 1.0, "late": 1.0, "rude": 0.0}, {"fee": 0.0}, {}, {"Rude": 1, "late": 0}]


@pytest.fixture
def read(save):
    def read_cats(cats, **options):
        lines = [json.dumps({"text": f"remark {n}", "cats": it}) for n, it in enumerate(cats)]
        return read_dataset(save("a.jsonl", "\n".join(lines)), ReadOptions(**options))

    return read_cats


def test_a_missing_key_is_unknown_in_every_kind_of_input(read, tmp_path):
    docs = DocBin()
    for cats in PARTIAL:
        doc = blank("xx")("a remark")
        doc.cats = cats
        docs.add(doc)
    docs.to_disk(tmp_path / "a.spacy")
    from_values = Dataset.from_values(["a remark"] * 4, PARTIAL)
    pd.DataFrame({"text": "a remark", "cats": [it or None for it in PARTIAL]}).to_csv(
        tmp_path / "a.csv", index=False
    )
    files = [read_dataset(tmp_path / name) for name in ("a.spacy", "a.csv")]
    for dataset in (read(PARTIAL), from_values, *files):
        assert dataset.labels == [("fee", "late"), (), None, ("Rude",)]
        assert dataset.unknown_labels == [(), ("Rude", "late"), (), ("fee",)]


def test_unknown_labels_follow_mapping_and_dropping(read):
    dataset = read(PARTIAL, label_map={"fee": "money", "rude": "money"}, drop_labels=("late",))
    assert dataset.labels == [("money",), (), None, ("money",)]
    assert dataset.unknown_labels == [(), ("money",), (), ()]


def test_a_models_label_that_the_file_never_mentions_is_unknown(read):
    dataset = read([{"fee": 1}, {"fee": 0}], known_labels=("fee", "late"))
    assert dataset.unknown_labels == [("late",), ("late",)]


@pytest.mark.parametrize(
    "cats", [[{"a": 1, "b": 0}, {"c": 1}, {"b": 1}], [{"a": 1, "b": 1}, {"a": 1}, {"c": 1}]]
)
def test_single_labels_and_lists_of_what_applies_leave_nothing_unknown(read, cats):
    assert read(cats).unknown_labels == []


@pytest.mark.parametrize("labels", [("a", "b"), ("a", "b", "c")])
def test_class_numbers_in_place_of_scores_are_refused(read, labels):
    with pytest.raises(GistlineError, match="score from 0 to 1"):
        read([{label: number} for number, label in enumerate(labels)] * 3)
